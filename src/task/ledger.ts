import * as z from "zod";
import { isLeased, Task } from "./task.ts";

export const LEDGER_VERSION = 1;

/** What became of a run. `held` is the window, a budget or a provider's usage limit. */
export const RunResult = z.enum([
  "nothing-eligible",
  "cap-reached",
  "paused",
  "held",
  "worked",
  "interrupted",
  "fault",
]);
export type RunResult = z.infer<typeof RunResult>;

export const RunRecord = z.object({ at: z.number(), seconds: z.number(), result: RunResult, why: z.string() });
export type RunRecord = z.infer<typeof RunRecord>;

/** The little about a goal that its tasks do not show. */
export const GoalNotes = z.object({
  /** By a person's command. Closing the PR on which it was given lifts it. */
  paused: z.object({ by: z.string(), task: z.string().optional() }).optional(),
  /** When a person last resumed the goal, which offers flagged and declined items again. */
  askedAt: z.number().optional(),
  /** When `every` or a changed contract last started it over. */
  roundAt: z.number().optional(),
  complete: z.object({ terms: z.string(), at: z.number() }).optional(),
  /** Items left when the list was last read. */
  left: z.number().optional(),
});
export type GoalNotes = z.infer<typeof GoalNotes>;

/** It stands until its step succeeds: `run`, `key`, `preflight`, `provider`, a goal or a task. */
export const StandingFault = z.object({ step: z.string(), since: z.number(), message: z.string() });
export type StandingFault = z.infer<typeof StandingFault>;

export const Ledger = z.object({
  version: z.literal(LEDGER_VERSION),
  /** The latest swaps, so that a writer whose reply was lost can tell whether it won. */
  operations: z.array(z.string()),
  /** The contract's labels when last read, so that one query can ask for the contract and its issues. */
  labels: z.array(z.string()),
  tasks: z.array(Task),
  /** Dollars by UTC day, then by goal. */
  spend: z.record(z.string(), z.record(z.string(), z.number())),
  /** What today's lapsed leases had reserved. Their runs may have spent it, so it counts against the daily budget. */
  forfeits: z.array(z.object({ day: z.string(), goal: z.string(), dollars: z.number() })).optional(),
  runs: z.array(RunRecord),
  /** Older runs, as counts by UTC day and result. */
  olderRuns: z.record(z.string(), z.partialRecord(RunResult, z.number())),
  goals: z.record(z.string(), GoalNotes),
  faults: z.array(StandingFault),
  /** When the model credential, and the whole set-up, were last shown to work. */
  keyProvedAt: z.number().optional(),
  preflightAt: z.number().optional(),
  /** Since when a provider has kept eligible work from starting. */
  heldSince: z.number().optional(),
  /** The run that is making the status issue. */
  statusClaim: z.object({ run: z.string(), at: z.number() }).optional(),
  /** Tasks whose refs are no longer needed. */
  litter: z.array(z.string()),
  /** The things that people have been told once, and are not to be told again. */
  told: z.array(z.string()),
  /** Commands on the status issue that have been dealt with. */
  heard: z.array(z.string()),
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
  olderRuns: {},
  goals: {},
  faults: [],
  told: [],
  litter: [],
  heard: [],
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

export function withForfeits(ledger: Ledger, now: number): Ledger {
  const day = dayOf(now);
  const forfeits = (ledger.forfeits ?? []).filter((forfeit) => forfeit.day >= day);
  const tasks = ledger.tasks.map((task) => {
    if (!task.lease?.reserved || isLeased(task, now)) return task;
    forfeits.push({ day, goal: task.goal, dollars: task.lease.reserved });
    return { ...task, lease: { ...task.lease, reserved: 0 } };
  });
  return { ...ledger, tasks, forfeits };
}

export function notesOn(ledger: Ledger, goal: string): GoalNotes {
  return (Object.hasOwn(ledger.goals, goal) && ledger.goals[goal]) || {};
}

/** A person's pause of the goal, unless it has been lifted. */
export function pauseOf(ledger: Ledger, goal: string): GoalNotes["paused"] {
  const { paused } = notesOn(ledger, goal);
  return paused?.task !== undefined && taskIn(ledger, paused.task)?.closed ? undefined : paused;
}

export function withNotes(ledger: Ledger, goal: string, changes: GoalNotes): Ledger {
  return { ...ledger, goals: { ...ledger.goals, [goal]: { ...notesOn(ledger, goal), ...changes } } };
}
