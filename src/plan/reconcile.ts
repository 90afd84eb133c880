import { isDeepStrictEqual } from "node:util";
import { type Contract, goalNamed } from "../contract/schema.ts";
import { type Ledger, taskIn, withTask } from "../task/ledger.ts";
import { readMarker } from "../task/marker.ts";
import type { Pull, Snapshot } from "../task/snapshot.ts";
import { branchOf, isLeased, type Task } from "../task/task.ts";
import { labellingOf, sameLabel, trust } from "./eligibility.ts";

/** Something GitHub says about a task that the ledger does not know yet. */
export type Update = { id: string; before: Task | undefined; after: Task | undefined };

/** What people did since the ledger was written: closed, merged, reopened, unlabelled, deleted. */
export function reconcile(contract: Contract, snapshot: Snapshot, ledger: Ledger, now: number): Update[] {
  const known = new Set(ledger.tasks.map(branchOf));
  const recovered = snapshot.pulls.filter((pull) => !known.has(pull.branch)).flatMap((pull) => recover(pull) ?? []);
  return [
    ...ledger.tasks.map((task) => ({
      id: task.id,
      before: task,
      after: isLeased(task, now) ? task : follow(task, contract, snapshot, now),
    })),
    ...recovered.map((task) => ({ id: task.id, before: undefined, after: task })),
  ].filter(({ before, after }) => before !== after);
}

/** An update is dropped if another worker has changed its task since, because that worker knew more. */
export function applyUpdates(ledger: Ledger, updates: readonly Update[]): Ledger {
  const stands = (each: Ledger, { id, before }: Update): boolean =>
    isDeepStrictEqual(plain(taskIn(each, id)), plain(before));
  return updates.reduce(
    (each, update) => (stands(each, update) ? withTask(each, update.id, update.after) : each),
    ledger,
  );
}

function plain(task: Task | undefined): unknown {
  return task && JSON.parse(JSON.stringify(task));
}

function closingOf(pull: Pull, now: number): Task["closed"] {
  return pull.state === "open" ? undefined : { at: pull.closedAt ?? now, merged: pull.state === "merged" };
}

function follow(task: Task, contract: Contract, snapshot: Snapshot, now: number): Task | undefined {
  if (task.pull !== undefined) {
    const pull = snapshot.pulls.find((each) => each.number === task.pull);
    return pull && (pull.state === "open") !== (task.closed === undefined)
      ? { ...task, closed: closingOf(pull, now) }
      : task;
  }
  if (task.closed) return task;
  if (task.progress.at === "attempting") return isWanted(task, contract, snapshot) ? task : undefined;
  const isOrphan = task.progress.at === "judging" && !goalNamed(contract, task.goal);
  return isOrphan || snapshot.branches.get(branchOf(task)) === null
    ? { ...task, closed: { at: now, merged: false } }
    : task;
}

/** Whether the labelling that began a task still stands, on an open issue that nobody untrusted has edited. */
export function isWanted(task: Task, contract: Contract, snapshot: Snapshot): boolean {
  const goal = goalNamed(contract, task.goal);
  if (!goal || !task.issue) return goal !== undefined;
  const { issues: label = "" } = goal;
  const issue = snapshot.issues.find((each) => each.number === task.issue?.number);
  if (!issue?.labels.some((each) => sameLabel(each, label))) return false;
  const labelling = labellingOf(issue, label);
  return labelling?.at === task.issue.labelledAt && trust(issue, labelling, snapshot).is !== "skipped";
}

function recover(pull: Pull): Task | undefined {
  const marked = readMarker(pull.body);
  if (!marked || branchOf(marked) !== pull.branch) return undefined;
  const closed = closingOf(pull, pull.createdAt);
  return {
    ...marked,
    title: pull.title,
    startedAt: pull.createdAt,
    settledAt: pull.createdAt,
    crashes: 0,
    pull: pull.number,
    published: true,
    closed,
  };
}
