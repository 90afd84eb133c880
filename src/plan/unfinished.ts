import { type Goal, goalNamed } from "../contract/schema.ts";
import { isLeased, type Task } from "../task/task.ts";
import { answerTo } from "./answer.ts";
import { labellingOf, trust } from "./eligibility.ts";
import { type Facts, issueOf, pullOf } from "./facts.ts";
import { spendingHold, windowHold } from "./limits.ts";
import { commandedPause } from "./pauses.ts";
import type { Part } from "./plan.ts";
import { callsOn } from "./requests.ts";
import type { Step } from "./steps.ts";
import { termsOf } from "./terms.ts";

/** `unfunded` is last: with no budget left, acceptance can end the run, and must not keep it from work that is free. */
const RANKS = { pause: 1, interrupted: 2, request: 3, unjudged: 4, unfunded: 5 };

/** Only a part with a step has a rank. */
type Ranked = Part & { rank?: number };

function ranked(rank: keyof typeof RANKS, step: Step): Ranked {
  return { rank: RANKS[rank], steps: [step] };
}

/** What comes next for each task that has begun and that no run holds. */
export function planUnfinished(facts: Facts): Part[] {
  return facts.ledger.tasks
    .filter((task) => !task.closed && !isLeased(task, facts.now))
    .map((task) => planTask(task, facts))
    .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
}

function planTask(task: Task, facts: Facts): Ranked {
  const owesPeople = task.reply !== undefined || (task.progress.at === "settled" && !task.published);
  if (owesPeople) return ranked("interrupted", { kind: "resume", task });
  const goal = goalNamed(facts.contract, task.goal);
  if (!goal) return {};
  return planAnswer(task, goal, facts) ?? planProgress(task, goal, facts);
}

/** Nothing, if nobody has asked anything of the task or cleared what blocked it. */
function planAnswer(task: Task, goal: Goal, { contract, snapshot, ledger, now }: Facts): Ranked | undefined {
  const pull = pullOf(task, snapshot);
  if (!pull) return undefined;
  const calls = callsOn(task, pull, issueOf(task, snapshot), termsOf(contract, goal), snapshot);
  if (calls.unknowns.logins.length + calls.unknowns.blockers.length > 0) return { unknowns: [calls.unknowns] };

  const paused = commandedPause(task.goal, ledger);
  const spending = spendingHold(contract, task.goal, goal, ledger, now);
  const answer = answerTo(calls, task, { isPaused: paused !== undefined, spending: spending?.why });
  if (!answer) return undefined;
  // Blocked work that was cleared with nobody writing to it is unasked work.
  const hold = answer.heard.length === 0 ? (paused ?? windowHold(contract, now)) : undefined;
  if (hold) return { holds: [hold] };
  return ranked(answer.pause ? "pause" : "request", { kind: "answer", task, head: pull.head, answer });
}

function planProgress(task: Task, goal: Goal, { contract, snapshot, ledger, now }: Facts): Ranked {
  const { progress } = task;
  if (progress.at === "settled") {
    const pull = pullOf(task, snapshot);
    return pull && pull.head !== progress.head ? ranked("unjudged", { kind: "judge", task, head: pull.head }) : {};
  }
  const spending = spendingHold(contract, task.goal, goal, ledger, now);
  if (progress.at === "judging") return ranked(spending ? "unfunded" : "interrupted", { kind: "resume", task });

  const outsideWindow = progress.asked ? undefined : windowHold(contract, now);
  const hold = commandedPause(task.goal, ledger) ?? outsideWindow ?? spending;
  if (hold) return { holds: [hold] };
  const issue = issueOf(task, snapshot);
  if (issue && !progress.asked) {
    // Reconciling withdraws a task that is no longer trusted, but only once its editors have been looked up.
    const trusted = trust(issue, labellingOf(issue, goal.issues ?? ""), snapshot);
    if (trusted.is === "unknown") return { unknowns: [trusted.unknowns] };
  }
  return ranked("interrupted", { kind: "resume", task });
}
