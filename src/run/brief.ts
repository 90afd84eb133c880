import { type Goal, goalNamed } from "../contract/schema.ts";
import { readRecord } from "../ledger/records.ts";
import { briefFor, labellingOf, trust } from "../plan/eligibility.ts";
import { issueOf } from "../plan/facts.ts";
import { Brief, type TaskRecord } from "../task/record.ts";
import type { Task } from "../task/task.ts";
import type { Loop } from "./loop.ts";
import { lookUpWriters, type Observation } from "./observe.ts";

export function briefOfBatch({ title, batch }: Pick<Task, "title" | "batch">, goal: Goal | undefined): Brief {
  return {
    title,
    text: goal?.task ?? "",
    comments: [],
    criteria: [],
    items: batch?.items ?? [],
    stop: goal?.stop ?? "",
    pauseWhen: goal?.pause.when,
  };
}

/** The task's record. With `refresh`, its brief is what is asked now, provided that a writer still vouches for that. */
export async function loadRecord(
  loop: Loop,
  { contract, snapshot }: Observation,
  task: Task,
  refresh: boolean,
): Promise<TaskRecord> {
  const stored = task.record === undefined ? undefined : await readRecord(loop.remote, task.id, task.record);
  if (stored && !refresh) return stored;
  const goal = goalNamed(contract, task.goal);
  const issue = issueOf(task, snapshot);
  if (!task.issue || !goal) return { files: {}, ...stored, brief: briefOfBatch(task, goal) };
  const unchanged = stored ?? { files: {}, brief: briefOfBatch(task, goal) };
  if (!issue) return unchanged;

  const labelling = labellingOf(issue, goal.issues ?? "");
  const people = [
    labelling?.actor,
    ...issue.edits.map(({ actor }) => actor),
    ...issue.comments.map(({ author }) => author),
  ];
  await lookUpWriters(loop, snapshot, people);
  if (trust(issue, labelling, snapshot).is !== "eligible") return unchanged;
  const brief = briefFor(issue, goal, snapshot);
  const isSame = JSON.stringify(Brief.parse(brief)) === JSON.stringify(Brief.parse(unchanged.brief));
  return isSame ? unchanged : unbriefed({ ...unchanged, brief });
}

/** A conversation that holds an outdated prompt is given the whole of the new one. */
export function unbriefed(record: TaskRecord): TaskRecord {
  return { ...record, account: record.account && { ...record.account, briefed: undefined } };
}
