import type { Goal } from "../contract/schema.ts";
import { type Checkout, leaveBranch } from "../git/checkout.ts";
import { WORK_PATCH } from "../task/record.ts";
import { branchOf, type Task } from "../task/task.ts";
import type { Footprint } from "./footprint.ts";
import type { Keeper } from "./keeper.ts";

/** `hasWork`: a checkpoint held a change. */
export type LocalKeeper = Keeper & { task: Task; hasWork: boolean };

/** Keeps a task's progress in memory, and leaves its branch in a person's clone. */
export function keeperInClone(
  { repository, settings }: Footprint,
  checkout: Checkout,
  goal: Goal,
  first: Task,
): LocalKeeper {
  const keeper: LocalKeeper = {
    task: first,
    hasWork: false,
    neighbours: [],
    flagsAllowed: goal.pause.flagged,
    reserve: async (dollars) => dollars,
    isWanted: async () => true,
    heads: async () => ({ defaultHead: checkout.head, branch: undefined }),
    show: async () => {},
    async save({ task, record, branch }): Promise<undefined> {
      if (branch) await leaveBranch(repository, checkout, branchOf(keeper.task), branch.to, settings.env);
      keeper.hasWork ||= Boolean(record?.files[WORK_PATCH]?.length);
      keeper.task = { ...keeper.task, ...task };
    },
  };
  return keeper;
}
