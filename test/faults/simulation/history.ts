import fc from "fast-check";
import { Remote } from "../../../src/git/remote.ts";
import { Unanswered } from "../../../src/github/client.ts";
import { OPENING_PATIENCE_MS } from "../../../src/github/notices.ts";
import { gitLedger } from "../../../src/ledger/store.ts";
import type { Course } from "../../../src/run/drain.ts";
import { readHosting } from "../../../src/run/hosting.ts";
import type { Loop } from "../../../src/run/loop.ts";
import { runLoop } from "../../../src/run/run.ts";
import { readSettings } from "../../../src/run/settings.ts";
import { explain, Fault } from "../../../src/task/fault.ts";
import { Interruption } from "../../../src/task/interruption.ts";
import { contractText } from "../../rig/sample.ts";
import { Clock, MINUTE, type Owner, SECOND } from "./clock.ts";
import { Git, type Wire } from "./git.ts";
import { Hub, MAIN } from "./github.ts";
import { PEOPLE } from "./people.ts";
import { Promises, WORKERS } from "./promises.ts";
import { simulatedWorkshop } from "./workshop.ts";

const ENV = { GITHUB_REPOSITORY: "octo/shop", GITHUB_TOKEN: "simulated-token" };
const MOST_STEPS = 20_000;

type Worker = Owner & { id: string; cutOffUntil: number; limitedUntil: number; stop: (why: Interruption) => void };

/** What can befall a run. A lease lasts ten minutes. */
const MISHAPS = {
  crash: (worker) => Object.assign(worker, { dead: true }),
  cancel: (worker) => worker.stop(new Interruption("The run was cancelled.")),
  freeze: (worker) => Object.assign(worker, { frozenUntil: Date.now() + 15 * MINUTE }),
  blip: (worker) => Object.assign(worker, { cutOffUntil: Date.now() + Math.random() * 30 * SECOND }),
  outage: (worker) => Object.assign(worker, { cutOffUntil: Date.now() + 12 * MINUTE }),
  rateLimit: (worker) => Object.assign(worker, { limitedUntil: Date.now() + Math.random() * 20 * MINUTE }),
} satisfies Record<string, (worker: Worker) => unknown>;

type Name = keyof typeof PEOPLE | keyof typeof MISHAPS | "wake";
const NAMES = [
  ...Object.keys({ ...PEOPLE, ...MISHAPS }),
  "wake",
  "crash",
  "freeze",
  "blip",
  "push",
  "revise",
] as Name[];

/** So many requests and replies after the last event, or just after a call, which puts it in the thick of things. */
const moment = fc.oneof(
  fc.nat(100),
  fc.constantFrom("push", "ensurePull", "readPull", "setStatus", "setDraft", "spend"),
);

export const histories = fc.record({
  seed: fc.noShrink(fc.integer()),
  cap: fc.integer({ min: 1, max: 3 }),
  dailyDollars: fc.constantFrom(50, 6, 3),
  issues: fc.integer({ min: 1, max: 3 }),
  /** The share of requests that fail, before or after they take effect. */
  failing: fc.constantFrom(0, 0.02, 0.1),
  lagMs: fc.constantFrom(0, MINUTE),
  events: fc.array(fc.tuple(moment, fc.constantFrom(...NAMES)), { maxLength: 12, size: "max" }),
});
export type History = typeof histories extends fc.Arbitrary<infer Value> ? Value : never;

/** Plays a history out. Gives the promise that was broken, if one was, and all that happened. */
export async function play(history: History) {
  const clock = new Clock(history.seed);
  const story: string[] = [];
  const tell = (who: string, what: string) => story.push(`${(clock.now % 86_400_000) / SECOND} ${who}: ${what}`);
  const git = new Git((updates) => {
    promises.pushed((clock.running as Worker).id, updates);
    hub.followBranches();
  });
  git.refs.set(MAIN, git.commit([], { "README.md": git.blob("# shop\n") }, "Start"));
  const budget = { dollars: 3, "daily-dollars": history.dailyDollars };
  const hub = new Hub(
    git,
    contractText({ "review-cap": history.cap, budget, agent: { command: "work" } }),
    history.lagMs,
  );
  const promises = new Promises(git, hub, history);
  const scene = { clock, git, hub, promises };
  let workers: Worker[] = [];
  let { failing } = history;
  let [runs, steps] = [0, 0];
  const heard: string[] = [];
  let lastHeard: Worker | undefined;

  function hear(what: string) {
    heard.push(what);
    lastHeard = clock.running as Worker;
  }

  function wireOf(worker: Worker): Wire {
    const isLost = () => worker.cutOffUntil > clock.now || clock.random() < failing / 2;
    return async (what, work) => {
      // As the client does: it waits out a rate limit of up to fifteen minutes, or less to open an issue.
      const wait = what === "push" || what === "fetch" ? 0 : worker.limitedUntil - clock.now;
      if (wait > (what === "openIssue" ? OPENING_PATIENCE_MS : 15 * MINUTE))
        throw new Fault("GitHub's rate limit is used up.", { remedy: "Run again later." });
      if (wait > 0) await clock.sleep(wait);
      await clock.travel(clock.random() * SECOND);
      const arrives = !isLost();
      tell(worker.id, arrives ? what : `${what} is lost`);
      const result = arrives ? (async () => work())() : undefined;
      result?.catch(() => {});
      hear(what);
      await clock.sleep(clock.random() * SECOND);
      hear("a reply");
      if (result && !isLost()) return result;
      if (result) tell(worker.id, `the reply to ${what} is lost`);
      throw new Unanswered("GitHub did not answer: 502", { remedy: "Run again." });
    };
  }

  function wake() {
    if (workers.length === WORKERS) return;
    const id = `run-${++runs}`;
    const stopping = new AbortController();
    const stop = (why: Interruption) => stopping.abort(why);
    const worker: Worker = { id, stop, dead: false, frozenUntil: 0, cutOffUntil: 0, limitedUntil: 0 };
    workers.push(worker);
    const wire = wireOf(worker);
    const repository = git.clone(wire);
    const remote = new Remote(repository, "github", async () => ENV.GITHUB_TOKEN);
    const settings = readSettings(ENV);
    const loop: Loop = {
      ...{ id, stop, settings, repository, remote, store: gitLedger(remote), hosting: readHosting(ENV) },
      ...{ signal: stopping.signal, startedAt: clock.now, leaseMs: settings.leaseMs, scratch: "", logFolder: String },
      say: (line) => tell(id, line),
      github: hub.client(wire, (...call) => promises.called(id, ...call)),
    };
    const workshop = simulatedWorkshop(loop, { clock, git, witness: promises.witness(id), hear }) as never;
    const course: Course = { worked: [], succeeded: new Set(), failed: new Map(), workshop };
    clock.startAs(worker, async () => {
      await runLoop(loop, course).catch((error) => course.failed.set("end", explain(error)));
      for (const message of course.failed.values()) {
        tell(id, `fault: ${message}`);
        promises.hold(!message.includes("unexpected error"), `bug: ${message}`);
      }
      tell(id, "ends");
      worker.dead = true;
    });
  }

  async function runUntil(isDue = () => false) {
    for (;;) {
      workers = workers.filter(({ dead }) => !dead);
      promises.hold(++steps < MOST_STEPS, "stuck: the runs never end");
      if (workers.length === 0 || promises.broken || isDue()) return;
      await clock.step();
    }
  }

  function runAfter(ms: number) {
    clock.now += ms;
    wake();
    return runUntil();
  }

  for (let n = 0; n < history.issues; n++) PEOPLE.open(scene);
  clock.now += history.lagMs / 2;
  for (let n = 0; n < WORKERS; n++) wake();
  for (const [when, name] of history.events) {
    const since = heard.length;
    await runUntil(() => (typeof when === "number" ? heard.length >= since + when : heard.includes(when, since)));
    if (promises.broken) break;
    clock.now++;
    const victim = lastHeard?.dead === false ? lastHeard : clock.pick(workers);
    if (name in PEOPLE) tell("a person", `${name} ${PEOPLE[name as keyof typeof PEOPLE](scene) ?? "nothing"}`);
    else if (name !== "wake" && victim) {
      tell(victim.id, name.toUpperCase());
      MISHAPS[name as keyof typeof MISHAPS](victim);
    }
    // Comments and the schedule both start runs. One that finds a lease held leaves at once, so another comes later.
    if (workers.length === 0 && clock.random() < 0.5) clock.now += 11 * MINUTE;
    if (name === "wake" || workers.length === 0) wake();
    if (victim && victim.frozenUntil + victim.cutOffUntil + victim.limitedUntil > clock.now + 10 * MINUTE)
      setTimeout(wake, 10.5 * MINUTE);
  }
  await runUntil();

  failing = 0;
  await runAfter(20 * MINUTE);
  for (let days = 0; days < 10 && promises.isBudgetUsed(); days++) {
    // Judging a person's push costs nothing, so it does not wait for tomorrow.
    await runAfter(MINUTE);
    promises.pullsAtRest();
    await runAfter(24 * 60 * MINUTE);
  }
  promises.pullsAtRest();
  promises.ledgerAtRest();
  return { broken: promises.broken, story, runs, ledger: promises.ledger };
}
