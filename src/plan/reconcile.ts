import { type Contract, goalNamed } from "../contract/schema.ts";
import { type Ledger, taskIn, withTask } from "../task/ledger.ts";
import { readMarker } from "../task/marker.ts";
import { type Pull, refText, type Snapshot } from "../task/snapshot.ts";
import { branchOf, isLeased, isParked, isSameTask, type Task } from "../task/task.ts";
import { labellingOf, sameLabel, trust, writtenBlockers } from "./eligibility.ts";
import { issueOf, pullOf } from "./facts.ts";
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
    const pull = pullOf(task, snapshot);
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
  const changes = {
    ...newConflicts(task, pull),
    ...newStrangers(task, pull, snapshot),
    ...newBlockers(task, snapshot),
  };
  return Object.keys(changes).length > 0 ? { ...task, ...changes } : task;
}

function newConflicts(task: Task, { head, conflicts }: Pull): Partial<Task> {
  const isJudged = task.progress.at === "settled" && task.progress.head === head && task.record !== undefined;
  const isNews = conflicts !== undefined && conflicts !== (task.conflicts ?? false);
  return isJudged && isNews ? { conflicts, published: false } : {};
}

/** Once is enough to learn that someone may not give orders, and a later promotion must not revive their old ones. */
function newStrangers(task: Task, pull: Pull, { writers }: Snapshot): Partial<Task> {
  const ignored = unheardOn(task, pull).filter(({ author }) => author !== undefined && writers.get(author) === false);
  return ignored.length > 0 ? { heard: [...(task.heard ?? []), ...ignored.map(({ id }) => id)] } : {};
}

function newBlockers(task: Task, snapshot: Snapshot): Partial<Task> {
  const issue = issueOf(task, snapshot);
  if (!issue || !isParked(task, "blocked")) return {};
  const written = writtenBlockers(issue).filter((ref) => snapshot.blockers.get(refText(ref)) === "open");
  const known = task.waitingOn ?? [];
  const open = [...issue.openBlockers, ...written.map(({ number }) => number)];
  return open.some((number) => !known.includes(number)) ? { waitingOn: [...new Set([...known, ...open])] } : {};
}

/** Whether the labelling that began a task still stands, on an open issue that nobody untrusted has edited. */
export function isWanted(task: Task, contract: Contract, snapshot: Snapshot): boolean {
  const goal = goalNamed(contract, task.goal);
  if (task.pull !== undefined) return pullOf(task, snapshot)?.state === "open";
  if (!goal || !task.issue) return goal !== undefined;
  const { issues: label = "" } = goal;
  const issue = issueOf(task, snapshot);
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
