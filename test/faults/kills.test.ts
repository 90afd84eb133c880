import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { expect, test } from "vitest";
import type { Call } from "../rig/github/index.ts";
import { ADD_TEST, EDIT, FIX, issueBody, type Terms } from "../rig/sample.ts";
import { has } from "../rig/tools.ts";
import { noSandbox, scriptedModel, world } from "../rig/world.ts";
import { askModel, everyLedger, everyRecord, pushedTo, WRITE_CHECK } from "./life.ts";

const A_SLOT_LATER = { NODE_OPTIONS: "--import=data:text/javascript,globalThis.real=Date.now;Date.now=()=>real()+9e5" };

const EVERY_TIME = { times: Number.POSITIVE_INFINITY };

const nameOf = ({ summary }: Call) => summary.replace(/[0-9a-f]{40}|issue-[\w-]+|\d+/g, "*");

async function life(script = `${FIX}\n${askModel("AGENT")}`, terms: Terms = {}) {
  const place = await world(terms);
  const model = await scriptedModel(() => ({ say: "ok" }));
  place.issue("", { body: issueBody(script, { checks: `${WRITE_CHECK}\n${askModel("VERIFIER")}` }) });
  const turnsOf = (who: string) => model.requests.filter(({ prompt }) => prompt.includes(who)).length;
  return { ...place, env: model.env, turnsOf };
}

type Life = Awaited<ReturnType<typeof life>>;

function outcomeOf({ github, branches, ledger, changed }: Life) {
  const distinct = (values: unknown[]) => new Set(values.filter((value) => value !== undefined)).size;
  const shown = github.statuses.filter(({ sha }) => sha === github.pulls[0]?.headSha);
  return {
    branches: branches().length,
    commitsPushed: pushedTo(github, "refs/heads/").length,
    pulls: github.pulls.map((pull) => ({ draft: pull.draft, labels: pull.labels, changed: changed(pull) })),
    statuses: Object.fromEntries(shown.map(({ context, state }) => [context, state])),
    gates: distinct(everyRecord(github).map(({ judged }) => judged?.seconds)),
    verdicts: distinct(everyLedger(github).map(({ tasks }) => tasks[0]?.settledAt)),
    tasks: ledger().tasks.map(({ published, lease }) => ({ published, lease })),
    faults: ledger().faults,
    statusIssues: github.issues.filter(({ labels }) => labels.includes("nightloop:status")).length,
  };
}

const READY = {
  branches: 1,
  commitsPushed: 1,
  pulls: [{ draft: false, labels: ["nightloop"], changed: ["src/cart.js", "test/cart.test.js"] }],
  statuses: { "nightloop/gate": "success", "nightloop/acceptance": "success" },
  gates: 1,
  verdicts: 1,
  tasks: [{ published: true, lease: undefined }],
  faults: [],
  statusIssues: 1,
};

/** Kills a run at the nth write of that name, and runs again. Gives whether there was such a write. */
async function killAt(name: string, nth: number, when: "before" | "after") {
  const here = await life();
  const doomed = here.start(["run"], here.env);
  // What an agent did is safe once any write has landed after it.
  const safe = { AGENT: 0, VERIFIER: 0 };
  const noteSafe = () => Object.assign(safe, { AGENT: here.turnsOf("AGENT"), VERIFIER: here.turnsOf("VERIFIER") });
  const kill = () => doomed.child.kill("SIGKILL") && doomed.finished;
  const { hits } = here.github.intercept(
    (call) => call.write && nameOf(call) === name,
    when === "before" ? { before: kill, reply: "drop" } : { before: noteSafe, after: kill, replyAfter: "drop" },
    { skip: nth },
  );
  here.github.intercept(({ write }) => write, { before: noteSafe }, EVERY_TIME);
  const { output } = await doomed.finished;
  if (hits.length === 0) {
    expect.soft(outcomeOf(here), `never reached ${name}\n${output}`).toEqual(READY);
    return false;
  }
  const where = `killed ${when} ${name}, number ${nth + 1}`;
  const { AGENT: isAttemptSafe, VERIFIER: areScriptsSafe } = safe;
  const agentTurns = here.turnsOf("AGENT");

  const again = await here.run(here.env);
  expect.soft(again.code, `${where}\n${again.output}`).toBe(0);
  // Lists of issues lag, so a run that died on its way to make the status issue keeps the right to for a while.
  if (!here.status()) await here.run({ ...here.env, ...A_SLOT_LATER });
  expect.soft(outcomeOf(here), where).toEqual(READY);
  expect.soft(here.turnsOf("AGENT"), where).toBe(isAttemptSafe ? 1 : agentTurns + 1);
  if (areScriptsSafe) expect.soft(here.turnsOf("VERIFIER"), where).toBe(1);
  return true;
}

test.skipIf(noSandbox)("a run killed at any write is carried on by the next", { timeout: 900_000 }, async () => {
  const clean = await life();
  const { hits: writes } = clean.github.intercept(({ write }) => write, {}, EVERY_TIME);
  expect((await clean.run(clean.env)).code).toBe(0);
  expect(outcomeOf(clean)).toEqual(READY);
  expect([clean.turnsOf("AGENT"), clean.turnsOf("VERIFIER")]).toEqual([1, 1]);

  const names = writes.map(nameOf);
  const series = [...new Set(names)].flatMap((name) => (["before", "after"] as const).map((when) => ({ name, when })));
  await pLimit(3).map(series, async ({ name, when }) => {
    const isRepeated = names.indexOf(name) !== names.lastIndexOf(name);
    expect.soft(await killAt(name, 0, when), name).toBe(true);
    // Results that arrive together share a push, so the clean run does not say how many there will be.
    for (let nth = 1; isRepeated && (await killAt(name, nth, when)); nth++);
  });
});

test.skipIf(!has("docker"))("a run killed mid-attempt on Docker leaves its checkpoint and no container", async () => {
  const script = `if grep -q quantity src/cart.js; then\n${ADD_TEST}\nelse ${EDIT}; sleep 1000; fi`;
  const here = await life(script, { sandbox: { engine: "docker" } });
  const doomed = here.start(["run"], { ...here.env, NIGHTLOOP_LEASE_MINUTES: "0.2" });
  const held = () =>
    [
      ["ps", "--all"],
      ["volume", "ls"],
    ]
      .flatMap((list) => String(execFileSync("docker", [...list, '--format={{.Label "nightloop.owner"}}'])).split("\n"))
      .filter((owner) => owner.includes(`_${doomed.child.pid}_`));
  let heldAtDeath: string[] = [];
  here.github.intercept(/refs\/nightloop\/tasks/, {
    after() {
      heldAtDeath = held();
      doomed.child.kill("SIGKILL");
    },
  });
  await doomed.finished;
  expect(heldAtDeath).not.toEqual([]);

  expect((await here.run(here.env)).code).toBe(0);
  expect(outcomeOf(here)).toEqual(READY);
  expect([held(), readdirSync(join(here.cache, "runs"))]).toEqual([[], []]);
});
