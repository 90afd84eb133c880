import type { Neighbour } from "../attempt/prompt.ts";
import type { Refusal } from "../git/remote.ts";
import type { Judged, TaskRecord } from "../task/record.ts";
import type { Sha, Task } from "../task/task.ts";

export type Saving = {
  task?: Partial<Task>;
  record?: TaskRecord;
  /** Moves the task's branch in the same step. */
  branch?: { from: Sha | undefined; to: Sha };
};

/** Where the default branch and the task's own branch are now, with the merge base of the two. All are fetched. */
export type Heads = { defaultHead: Sha; branch: { head: Sha; base: Sha } | undefined };

/** The world around a task: the ledger and GitHub, under a lease, or memory and a clone for `try`. */
export interface Keeper {
  readonly task: Task;
  readonly neighbours: readonly Neighbour[];
  readonly flagsAllowed: number;
  /** Saves all of it or, if the remote refuses, none. */
  save(saving: Saving): Promise<Refusal | undefined>;
  /** Sets aside as much of this as the budgets allow, and gives that. If they allow none, it interrupts the run. */
  reserve(dollars: number): Promise<number>;
  isWanted(): Promise<boolean>;
  heads(): Promise<Heads>;
  /** Shows people a verdict that is not final yet. */
  show(record: Judged): Promise<void>;
}
