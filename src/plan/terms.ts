import { createHash } from "node:crypto";
import type { Contract, Goal } from "../contract/schema.ts";

export function digest(value: unknown, length = 12): string {
  return createHash("sha1").update(JSON.stringify(value)).digest("hex").slice(0, length);
}

/** Changes when anything does that could unblock a goal's work, or give it more. */
export function termsOf({ setup, sandbox }: Contract, goal: Goal): string {
  return digest([goal, setup, sandbox]);
}

/** Changes only when what is asked of each item does, so that a new item or budget does not redo the finished ones. */
export function workOf(goal: Goal): string {
  return digest([goal.task, goal.verify.map(({ run, repeat }) => [run, repeat])]);
}
