// A published month of such a loop: 189 runs, of which 93 found nothing eligible and 64 met a cap of three.
// Only those totals were published. The diary of what people did is invented to fit; the planner decides the rest.
import { parseContract } from "../../src/contract/parse.ts";
import { idleResultOf, whyIdle } from "../../src/plan/idle.ts";
import { plan } from "../../src/plan/plan.ts";
import { applyUpdates, reconcile } from "../../src/plan/reconcile.ts";
import { EMPTY_LEDGER, withSpend, withTask } from "../../src/task/ledger.ts";
import type { Snapshot } from "../../src/task/snapshot.ts";
import { branchOf, type Task } from "../../src/task/task.ts";
import { CRITERIA, contractText, LABEL } from "../rig/sample.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const SHA = "a".repeat(40);

type Acts = { review?: number; label?: number };
/** What people do the evening before a night's seven runs, and in the middle of it. */
type Day = { evening?: Acts; night?: Acts };

const away: Day = {};
const review: Day = { evening: { review: 3 } };
const few: Day = { evening: { review: 3, label: 2 } };
const trickle: Day = { ...few, night: { label: 1 } };
const many: Day = { evening: { review: 3, label: 5 } };
const eager: Day = { ...many, night: { review: 1 } };

const DIARY = [
  [trickle, many, away, review, eager, review, review],
  [trickle, eager, review, many, away, review, trickle],
  [eager, review, few, review, trickle, eager, review],
  [many, away, review, trickle, eager, review],
].flat();

export function playMonth(start: number, { cap = 3, diary = DIARY } = {}) {
  const contract = parseContract(contractText({ "review-cap": cap }), "nightloop.yml");
  const github: Snapshot = {
    defaultBranch: { name: "main", head: SHA },
    contract: undefined,
    branchInTheWay: false,
    issues: [],
    pulls: [],
    status: undefined,
    branches: new Map(),
    writers: new Map([["maintainer", true]]),
    blockers: new Map(),
  };
  let ledger = EMPTY_LEDGER;
  let numbers = 0;

  function act({ review = 0, label = 0 }: Acts = {}, at: number) {
    for (const pull of github.pulls.filter(({ state }) => state === "open").slice(0, review)) {
      Object.assign(pull, { state: pull.title === "parked" ? "closed" : "merged", closedAt: at });
      const task = ledger.tasks.find((each) => each.pull === pull.number);
      github.issues = github.issues.filter(({ number }) => number !== task?.issue?.number);
    }
    for (let made = 0; made < label; made++) {
      const text = { number: ++numbers, title: `Change ${numbers}`, body: CRITERIA, edits: [], comments: [] };
      const labelled = { labels: [LABEL], labellings: [{ label: LABEL, actor: "maintainer", at }] };
      github.issues.push({ ...text, ...labelled, assigned: false, isParent: false, openBlockers: [], openPulls: [] });
    }
  }

  /** Stands in for the agent and the gate: $2 a task, and every tenth is parked. It gives the time at which it ends. */
  function work(task: Task, from: number) {
    const count = ledger.tasks.length + 1;
    const [attempt, acceptance] = [5 + (count % 7), 2 + (count % 3)];
    const now = from + (attempt + acceptance) * MINUTE;
    const verdict =
      count % 10 === 0 ? ({ outcome: "parked", reason: "verify-failed" } as const) : ({ outcome: "ready" } as const);
    const pull = { number: ++numbers, branch: branchOf(task), head: SHA, title: verdict.outcome, body: "" };
    const unreviewed = { closedAt: undefined, conflicts: false, comments: [], reviews: [] };
    github.pulls.push({ ...pull, ...unreviewed, state: "open", createdAt: now });
    ledger = withTask(withSpend(ledger, task.goal, 2, now), task.id, {
      ...task,
      progress: { at: "settled", base: SHA, head: SHA, ...verdict },
      spent: { dollars: 2, seconds: attempt * 60, turns: 1 },
      acceptanceSeconds: acceptance * 60,
      settledAt: now,
      reviewableAt: now,
      pull: pull.number,
      published: true,
    });
    return now;
  }

  function run(at: number) {
    for (let now = at; ; ) {
      ledger = applyUpdates(ledger, reconcile(contract, github, ledger, now));
      const planned = plan(contract, github, ledger, now);
      const [step] = planned.steps;
      if (step && step.kind !== "start") throw new Error(`Nothing in the diary should lead to "${step.kind}".`);
      if (step) now = work(step.task, now);
      else {
        const result = now > at ? "worked" : idleResultOf(planned);
        return { at, seconds: (now - at) / 1000, result, why: whyIdle(planned) };
      }
    }
  }

  diary.forEach(({ evening, night }, day) => {
    const midnight = start + day * DAY;
    act(evening, midnight - 6 * HOUR);
    for (let hour = 0; hour < 7; hour++) {
      if (hour === 3) act(night, midnight + hour * HOUR);
      const record = run(midnight + hour * HOUR + 17 * MINUTE);
      ledger = { ...ledger, runs: [...ledger.runs, record] };
    }
  });
  return { ledger, until: start + diary.length * DAY };
}
