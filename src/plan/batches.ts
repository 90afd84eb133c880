import type { Contract, Goal } from "../contract/schema.ts";
import { millis } from "../contract/values.ts";
import { type GoalNotes, type Ledger, notesOn } from "../task/ledger.ts";
import { type Flag, newTask, type Sha, type Task } from "../task/task.ts";
import { clip } from "../task/words.ts";
import { termsOf, workOf } from "./terms.ts";

/** A `task` goal whose next batch may be due. Its list has to be read to know. */
export type Opening = { name: string; goal: Goal; since: number; notes: GoalNotes };

export function tasksOf(ledger: Ledger, name: string): Task[] {
  return ledger.tasks.filter((task) => task.goal === name && !task.issue);
}

export function isComplete(contract: Contract, name: string, goal: Goal, ledger: Ledger, now: number): boolean {
  const { complete } = notesOn(ledger, name);
  return complete?.terms === termsOf(contract, goal) && !isDueAgain(goal, complete.at, now);
}

function isDueAgain({ every }: Goal, completedAt: number, now: number): boolean {
  return every !== undefined && now >= completedAt + millis(every);
}

/** One batch is open at a time, and the next starts when a person has merged or closed it. */
export function openingOf(
  contract: Contract,
  name: string,
  goal: Goal,
  ledger: Ledger,
  now: number,
): Opening | undefined {
  const tasks = tasksOf(ledger, name);
  if (goal.task === undefined || tasks.some((task) => !task.closed) || isComplete(contract, name, goal, ledger, now))
    return undefined;
  const notes = notesOn(ledger, name);
  // `every` starts the list over. So does a new contract where there is no list to tell what is already done.
  const startsOver = notes.complete && (isDueAgain(goal, notes.complete.at, now) || goal.items === undefined);
  return {
    name,
    goal,
    since: tasks.at(-1)?.closed?.at ?? 0,
    notes: { ...notes, complete: undefined, roundAt: startsOver ? now : notes.roundAt },
  };
}

/** Flags stand until a person asks for the goal again, or the work itself changes. */
export function standingFlags(ledger: Ledger, name: string, goal: Goal): Flag[] {
  return flaggersOf(ledger, name, workOf(goal)).flatMap((task) => task.flagged ?? []);
}

/** The batches of this work whose flags still stand. */
function flaggersOf(ledger: Ledger, name: string, work: string): Task[] {
  const { askedAt = 0 } = notesOn(ledger, name);
  return tasksOf(ledger, name).filter((task) => task.batch?.work === work && (task.settledAt ?? 0) > askedAt);
}

/** The tasks that count as this round's: the merged ones, and those declined since a person last asked. */
function finishedIn({ name, goal, notes: { roundAt = 0, askedAt = 0 } }: Opening, ledger: Ledger): Task[] {
  const work = workOf(goal);
  return tasksOf(ledger, name).filter(
    (task) =>
      task.batch?.work === work &&
      task.startedAt >= roundAt &&
      (task.closed?.merged || (task.closed?.at ?? 0) > askedAt),
  );
}

function isFlagged(task: Task, item: string): boolean {
  return task.flagged?.some((flag) => flag.item === item) ?? false;
}

export function unflaggedIn(task: Task): string[] {
  return task.batch?.items.filter((item) => !isFlagged(task, item)) ?? [];
}

/** The items still to be offered. A flag withholds only an item of its own batch, since no other was looked at. */
function waitingIn(opening: Opening, items: readonly string[], ledger: Ledger): string[] {
  const done = finishedIn(opening, ledger).flatMap(unflaggedIn);
  const flagged = flaggersOf(ledger, opening.name, workOf(opening.goal)).flatMap(
    (task) => task.batch?.items.filter((item) => isFlagged(task, item)) ?? [],
  );
  const spoken = new Set([...done, ...flagged]);
  return [...new Set(items)].filter((item) => !spoken.has(item));
}

/** Whether nothing is left, as far as can be told without running `items.from`. */
export function isExhausted(opening: Opening, ledger: Ledger): boolean {
  const { items } = opening.goal;
  if (items === undefined) return finishedIn(opening, ledger).length > 0;
  return Array.isArray(items) && waitingIn(opening, items, ledger).length === 0;
}

/** The next batch and how many items wait behind it, or nothing if the goal is complete. */
export function nextBatch(
  opening: Opening,
  items: readonly string[] | undefined,
  ledger: Ledger,
  base: Sha,
  now: number,
): { task: Task; left: number } | undefined {
  const { name, goal } = opening;
  const waiting = waitingIn(opening, items ?? [], ledger);
  if (items ? waiting.length === 0 : isExhausted(opening, ledger)) return undefined;
  const batch = { work: workOf(goal), items: waiting.slice(0, goal.batch) };
  const number = Math.max(0, ...tasksOf(ledger, name).map((task) => Number(/\d+$/.exec(task.id)))) + 1;
  const summary = clip(goal.task?.split("\n")[0]?.replace(/\.$/, "") ?? name, 100);
  const title = items ? `${summary} (batch ${number})` : summary;
  return {
    task: newTask({ id: `${name}-${number}`, goal: name, title, batch }, base, now),
    left: waiting.length - batch.items.length,
  };
}

/** Flags add up over a goal's batches, and start again from nothing once a person has dealt with a pause. */
export function flagsAllowed(ledger: Ledger, task: Task, goal: Goal): number {
  const earlier = task.batch ? flaggersOf(ledger, task.goal, task.batch.work).filter(({ id }) => id !== task.id) : [];
  const counted = earlier.slice(earlier.findLastIndex((each) => each.overFlagged) + 1);
  return Math.max(0, goal.pause.flagged - counted.reduce((sum, each) => sum + (each.flagged?.length ?? 0), 0));
}
