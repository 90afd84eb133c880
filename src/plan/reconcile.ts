import { type Contract, goalNamed } from "../contract/schema.ts";
import { type Ledger, taskIn, withTask } from "../task/ledger.ts";
import { readMarker } from "../task/marker.ts";
import { type Pull, refText, type Snapshot } from "../task/snapshot.ts";
import { branchOf, isLeased, isParked, isSameTask, type Task } from "../task/task.ts";
import { labellingOf, sameLabel, trust, writtenBlockers } from "./eligibility.ts";
import { unheardOn } from "./requests.ts";

/** Something GitHub says about a task that the ledger does not know yet. */
export type Update = { id: string; before: Task | undefined; after: Task | undefined };

/** What people did since the ledger was written: closed, merged, reopened, unlabelled, deleted. */
export function reconcile(contract: Contract, snapshot: Snapshot, ledger: Ledger, now: number): Update[] {
  const known = new Set(ledger.tasks.map(branchOf));
  const recovered = snapshot.pulls
    .filter((pull) => !known.has(pull.branch))
    .flatMap((pull) => recover(pull, now) ?? []);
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
  const stands = (each: Ledger, { id, before }: Update): boolean => isSameTask(taskIn(each, id), before);
  return updates.reduce((each, update) => {
    if (!stands(each, update)) return each;
    const litter = update.before?.record && !update.after ? [...each.litter, update.id] : each.litter;
    return { ...withTask(each, update.id, update.after), litter };
  }, ledger);
}

function closingOf(pull: Pull, now: number): Task["closed"] {
  if (pull.state === "open") return undefined;
  // GitHub's clock may be ahead of ours, and this is compared with times of our own.
  return { at: Math.min(pull.closedAt ?? now, now), merged: pull.state === "merged" };
}

function follow(task: Task, contract: Contract, snapshot: Snapshot, now: number): Task | undefined {
  if (task.pull !== undefined) {
    const pull = snapshot.pulls.find((each) => each.number === task.pull);
    return pull ? followPull(task, pull, snapshot, now) : task;
  }
  if (task.closed) return task;
  if (task.progress.at === "attempting") return isWanted(task, contract, snapshot) ? task : undefined;
  const isOrphan = task.progress.at === "judging" && !goalNamed(contract, task.goal);
  return isOrphan || snapshot.branches.get(branchOf(task)) === null
    ? { ...task, closed: { at: now, merged: false } }
    : task;
}

function followPull(task: Task, pull: Pull, snapshot: Snapshot, now: number): Task {
  if ((pull.state === "open") !== (task.closed === undefined)) return { ...task, closed: closingOf(pull, now) };
  if (task.closed) return task;
  const changes: Partial<Task> = {};
  const isJudged = task.progress.at === "settled" && task.progress.head === pull.head && task.record !== undefined;
  if (isJudged && pull.conflicts !== undefined && pull.conflicts !== (task.conflicts ?? false))
    Object.assign(changes, { conflicts: pull.conflicts, published: false });
  // Once is enough to learn that someone may not give orders, and a later promotion must not revive their old ones.
  const strangers = unheardOn(task, pull).filter(
    ({ author }) => author !== undefined && snapshot.writers.get(author) === false,
  );
  if (strangers.length > 0) changes.heard = [...(task.heard ?? []), ...strangers.map(({ id }) => id)];
  const issue = isParked(task, "blocked")
    ? snapshot.issues.find((each) => each.number === task.issue?.number)
    : undefined;
  const written = issue ? writtenBlockers(issue).filter((ref) => snapshot.blockers.get(refText(ref)) === "open") : [];
  const blockers = [...(issue?.openBlockers ?? []), ...written.map(({ number }) => number)].filter(
    (number) => !task.waitingOn?.includes(number),
  );
  if (blockers.length > 0) changes.waitingOn = [...new Set([...(task.waitingOn ?? []), ...blockers])];
  return Object.keys(changes).length > 0 ? { ...task, ...changes } : task;
}

/** Whether the labelling that began a task still stands, on an open issue that nobody untrusted has edited. */
export function isWanted(task: Task, contract: Contract, snapshot: Snapshot): boolean {
  const goal = goalNamed(contract, task.goal);
  if (task.pull !== undefined) return snapshot.pulls.find((pull) => pull.number === task.pull)?.state === "open";
  if (!goal || !task.issue) return goal !== undefined;
  const { issues: label = "" } = goal;
  const issue = snapshot.issues.find((each) => each.number === task.issue?.number);
  if (!issue?.labels.some((each) => sameLabel(each, label))) return false;
  const labelling = labellingOf(issue, label);
  return labelling?.at === task.issue.labelledAt && trust(issue, labelling, snapshot).is !== "skipped";
}

function recover(pull: Pull, now: number): Task | undefined {
  const marked = readMarker(pull.body);
  if (!marked || branchOf(marked) !== pull.branch) return undefined;
  const closed = closingOf(pull, now);
  return {
    ...marked,
    title: pull.title,
    startedAt: pull.createdAt,
    settledAt: pull.createdAt,
    crashes: 0,
    heardUntil: now,
    issueHeardAt: now,
    markedReady: marked.progress.at === "settled" && marked.progress.outcome === "ready",
    pull: pull.number,
    published: true,
    closed,
  };
}
