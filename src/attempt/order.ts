import type { Goal } from "../contract/schema.ts";
import type { TaskRecord } from "../task/record.ts";
import type { Spent } from "../task/task.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Neighbour } from "./prompt.ts";
import type { Attempting } from "./start.ts";

export type AttemptOrder = {
  workspace: Workspace;
  goal: Goal;
  progress: Attempting;
  record: TaskRecord;
  /** By the task, over all its attempts. */
  spent: Spent;
  neighbours: readonly Neighbour[];
  checkpointMs: number;
  logUrl: string | undefined;
  /** How much of this the day's budget allows. */
  reserve: (dollars: number) => Promise<number>;
  isWanted: () => Promise<boolean>;
  save: (record: TaskRecord, spent: Spent) => Promise<void>;
};
