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
  return (
    complete?.terms === termsOf(contract, goal) && (goal.every === undefined || now < complete.at + millis(goal.every))
  );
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
  const startsOver = notes.complete && (notes.complete.terms === termsOf(contract, goal) || goal.items === undefined);
  return {
    name,
    goal,
    since: tasks.at(-1)?.closed?.at ?? 0,
    notes: { ...notes, complete: undefined, roundAt: startsOver ? now : notes.roundAt },
  };
}

/** Flags stand until a person asks for the goal again, or the work itself changes. */
export function standingFlags(ledger: Ledger, name: string, goal: Goal): Flag[] {
  const { askedAt = 0 } = notesOn(ledger, name);
  const work = workOf(goal);
  return tasksOf(ledger, name).flatMap((task) =>
    task.batch?.work === work && (task.settledAt ?? 0) > askedAt ? (task.flagged ?? []) : [],
  );
}

/** The tasks that count as this round's: the merged ones, and those declined since a person last asked. */
function finishedIn({ name, goal, notes: { roundAt = 0, askedAt = 0 } }: Opening, ledger: Ledger): Task[] {
  const work = workOf(goal);
  return tasksOf(ledger, name).filter(
    (task) =>
      task.batch?.work === work &&
      task.startedAt >= roundAt &&
      (task.closed?.merged || (task.settledAt ?? 0) > askedAt),
  );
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
  const finished = finishedIn(opening, ledger);
  const done = finished.flatMap(
    (task) => task.batch?.items.filter((item) => !task.flagged?.some((flag) => flag.item === item)) ?? [],
  );
  const spoken = new Set([...done, ...standingFlags(ledger, name, goal).map(({ item }) => item)]);
  const waiting = [...new Set(items)].filter((item) => !spoken.has(item));
  if (items ? waiting.length === 0 : finished.length > 0) return undefined;
  const batch = { work: workOf(goal), items: waiting.slice(0, goal.batch) };
  const number = Math.max(0, ...tasksOf(ledger, name).map((task) => Number(/\d+$/.exec(task.id)))) + 1;
  const title = `${clip(goal.task?.split("\n")[0]?.replace(/\.$/, "") ?? name, 100)}${items ? ` (batch ${number})` : ""}`;
  return {
    task: newTask({ id: `${name}-${number}`, goal: name, title, batch }, base, now),
    left: waiting.length - batch.items.length,
  };
}

/** Flags add up over a goal's batches, and start again from nothing once a person has dealt with a pause. */
export function flagsAllowed(ledger: Ledger, task: Task, goal: Goal): number {
  const { askedAt = 0 } = notesOn(ledger, task.goal);
  const earlier = task.batch
    ? tasksOf(ledger, task.goal).filter(
        (each) => each.id !== task.id && each.batch?.work === task.batch?.work && (each.settledAt ?? 0) > askedAt,
      )
    : [];
  const counted = earlier.slice(earlier.findLastIndex((each) => each.overFlagged) + 1);
  return Math.max(0, goal.pause.flagged - counted.reduce((sum, each) => sum + (each.flagged?.length ?? 0), 0));
}
