import * as z from "zod";
import { Task } from "./task.ts";

export const LEDGER_VERSION = 1;

export const RunRecord = z.object({
  at: z.number(),
  seconds: z.number(),
  result: z.enum(["idle", "worked", "interrupted", "fault"]),
  why: z.string(),
});
export type RunRecord = z.infer<typeof RunRecord>;

export const Ledger = z.object({
  version: z.literal(LEDGER_VERSION),
  /** The latest swaps, so that a writer whose reply was lost can tell whether it won. */
  operations: z.array(z.string()),
  /** The contract's labels when last read, so that one query can ask for the contract and its issues. */
  labels: z.array(z.string()),
  tasks: z.array(Task),
  /** Dollars by UTC day, then by goal. */
  spend: z.record(z.string(), z.record(z.string(), z.number())),
  runs: z.array(RunRecord),
  /** The provider's usage limit lasts until then. */
  limitedUntil: z.number().optional(),
  /** Set when the ledger was lost: the contract's blob at that time, and the open tasks that were recovered. */
  rebuilt: z.object({ contract: z.string(), tasks: z.array(z.string()) }).optional(),
});
export type Ledger = z.infer<typeof Ledger>;

export const EMPTY_LEDGER: Ledger = {
  version: LEDGER_VERSION,
  operations: [],
  labels: [],
  tasks: [],
  spend: {},
  runs: [],
};

export function dayOf(now: number): string {
  return new Date(now).toISOString().slice(0, 10);
}

export function taskIn(ledger: Ledger, id: string): Task | undefined {
  return ledger.tasks.find((task) => task.id === id);
}

/** Replaces, adds or (with no task) removes the task of that id. */
export function withTask(ledger: Ledger, id: string, task: Task | undefined): Ledger {
  const at = ledger.tasks.findIndex((each) => each.id === id);
  return { ...ledger, tasks: ledger.tasks.toSpliced(at < 0 ? ledger.tasks.length : at, 1, ...(task ? [task] : [])) };
}

export function withSpend(ledger: Ledger, goal: string, dollars: number, now: number): Ledger {
  if (dollars <= 0) return ledger;
  const today = new Map(Object.entries(ledger.spend[dayOf(now)] ?? {}));
  today.set(goal, (today.get(goal) ?? 0) + dollars);
  return { ...ledger, spend: { ...ledger.spend, [dayOf(now)]: Object.fromEntries(today) } };
}
