import { createHash } from "node:crypto";
import { type Contract, type Goal, goalNamed } from "../contract/schema.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Issue, Snapshot } from "../task/snapshot.ts";
import { isLeased, newTask, type Sha, type Task } from "../task/task.ts";
import {
  type Eligibility,
  eligibility,
  type Labelling,
  labellingOf,
  type Skip,
  sameLabel,
  trust,
  type Unknowns,
} from "./eligibility.ts";
import { capHold, type Hold, pauseHold, slotsTaken, spendingHold, windowHold } from "./limits.ts";

export type Step =
  | { kind: "resume"; task: Task; issue?: Issue | undefined }
  /** Someone pushed to the task's branch. */
  | { kind: "judge"; task: Task; head: Sha }
  | { kind: "start"; task: Task; issue?: Issue | undefined };

export type Skipped = Skip & { issue: number; title: string; goal: string };

export type Plan = {
  /** In order. */
  steps: Step[];
  skipped: Skipped[];
  /** What keeps work that is otherwise ready from starting. */
  holds: Hold[];
  /** Look these up and plan again: until then, the issues that turn on them are not started. */
  unknowns: Unknowns[];
  /** These would only sharpen the reason for skipping an issue that must wait anyway. */
  idleUnknowns: Unknowns[];
};

type Candidate = { issue: Issue; name: string; goal: Goal; labelling: Labelling | undefined };

/** The ledger must have been reconciled with the snapshot. */
export function plan(contract: Contract, snapshot: Snapshot, ledger: Ledger, now: number): Plan {
  const result: Plan = { steps: [], skipped: [], holds: [], unknowns: [], idleUnknowns: [] };
  const isSettled = (found: Eligibility, matters = true): boolean => {
    if (found.is === "unknown") (matters ? result.unknowns : result.idleUnknowns).push(found.unknowns);
    return found.is !== "unknown";
  };
  const hold = (found: Hold): void => {
    if (!result.holds.some((each) => each.why === found.why)) result.holds.push(found);
  };
  const closed = windowHold(contract, now);
  const free = ledger.tasks.filter((task) => !task.closed && !isLeased(task, now));

  for (const task of free.filter((each) => each.progress.at !== "settled" || !each.published)) {
    const goal = goalNamed(contract, task.goal);
    const issue = snapshot.issues.find((each) => each.number === task.issue?.number);
    if (task.progress.at === "attempting" && goal) {
      const held = closed ?? spendingHold(contract, task.goal, goal, ledger, now);
      if (held) hold(held);
      if (held || (issue && !isSettled(trust(issue, labellingOf(issue, goal.issues ?? ""), snapshot)))) continue;
    }
    if (goal || task.progress.at === "settled") result.steps.push({ kind: "resume", task, issue });
  }

  for (const task of free) {
    const head = snapshot.pulls.find((pull) => pull.number === task.pull)?.head;
    const isJudged = task.progress.at !== "settled" || !task.published || task.progress.head === head;
    if (head && !isJudged && goalNamed(contract, task.goal)) result.steps.push({ kind: "judge", task, head });
  }

  const goalHolds = new Map(
    Object.entries(contract.goals).map(([name, goal]) => [
      name,
      pauseHold(name, goal, ledger, snapshot) ?? spendingHold(contract, name, goal, ledger, now),
    ]),
  );
  const earlier = new Map<number | undefined, Task[]>();
  for (const task of ledger.tasks) earlier.set(task.issue?.number, [...(earlier.get(task.issue?.number) ?? []), task]);
  let taken = slotsTaken(ledger);
  for (const { issue, name, goal, labelling } of candidates(contract, snapshot)) {
    const skip = (why: Skip): number =>
      result.skipped.push({ ...why, issue: issue.number, title: issue.title, goal: name });
    const done = history(earlier.get(issue.number) ?? [], labelling);
    const found: Eligibility = done ? { is: "skipped", skip: done } : eligibility(issue, labelling, goal, snapshot);
    const held = goalHolds.get(name) ?? closed ?? capHold(contract, taken);
    const isKnown = isSettled(found, !held);
    if (found.is === "skipped") skip(found.skip);
    else if (held) {
      hold(held);
      skip({ kind: "waiting", why: held.why });
    } else if (labelling) {
      taken++;
      if (isKnown) result.steps.push({ kind: "start", task: taskFor(issue, name, labelling, snapshot, now), issue });
    }
  }
  return result;
}

/** Oldest labelling first. An issue that carries the labels of two goals belongs to the first in the contract. */
function candidates(contract: Contract, snapshot: Snapshot): Candidate[] {
  const goals = Object.entries(contract.goals);
  return snapshot.issues
    .flatMap((issue) => {
      const [name, goal] =
        goals.find(([, each]) => issue.labels.some((label) => sameLabel(label, each.issues ?? ""))) ?? [];
      return name && goal ? [{ issue, name, goal, labelling: labellingOf(issue, goal.issues ?? "") }] : [];
    })
    .sort((a, b) => (a.labelling?.at ?? 0) - (b.labelling?.at ?? 0) || a.issue.number - b.issue.number);
}

function history(tasks: Task[], labelling: Labelling | undefined): Skip | undefined {
  const open = tasks.find((task) => !task.closed);
  if (open?.pull !== undefined) return { kind: "has-pull", why: `It has an open pull request, #${open.pull}.` };
  if (open) return { kind: "in-progress", why: "An attempt at it has begun." };
  const attempted = labelling && tasks.find((task) => (task.issue?.labelledAt ?? 0) >= labelling.at);
  if (!attempted) return undefined;
  const where = attempted.pull === undefined ? "" : ` in #${attempted.pull}`;
  return { kind: "attempted", why: `It was attempted${where}. To ask again, remove the label and add it again.` };
}

/** The id comes from the labelling, so that every worker names the task alike. */
function taskFor(issue: Issue, goal: string, labelling: Labelling, snapshot: Snapshot, now: number): Task {
  const id = `issue-${issue.number}-${createHash("sha1").update(String(labelling.at)).digest("hex").slice(0, 6)}`;
  const fields = { id, goal, title: issue.title, issue: { number: issue.number, labelledAt: labelling.at } };
  return newTask(fields, snapshot.defaultBranch.head, now);
}
