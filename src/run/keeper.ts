import type { Refusal } from "../git/remote.ts";
import type { TaskRecord } from "../task/record.ts";
import type { Sha, Task } from "../task/task.ts";

export type Saving = {
  task?: Partial<Task>;
  record?: TaskRecord;
  /** Moves the task's branch in the same step. */
  branch?: { from: Sha | undefined; to: Sha };
};

/** Where a task's progress is kept: the ledger, under a lease, or memory for `try`. */
export interface Keeper {
  readonly task: Task;
  /** The most that this run may spend on the task. */
  readonly allowance: number;
  /** Saves all of it or, if the remote refuses, none. */
  save(saving: Saving): Promise<Refusal | undefined>;
  /** The default branch's head as it is now, fetched. */
  latestBase(): Promise<Sha>;
}
