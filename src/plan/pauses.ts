import type { Goal } from "../contract/schema.ts";
import { type Ledger, notesOn, pauseOf } from "../task/ledger.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { isParked, type Task } from "../task/task.ts";
import { plural } from "../task/words.ts";
import type { Hold } from "./limits.ts";

/** Why a goal may start no new work until a person acts. */
export function pauseHold(name: string, goal: Goal, ledger: Ledger, snapshot: Snapshot): Hold | undefined {
  return rebuiltPause(name, ledger, snapshot) ?? commandedPause(name, ledger) ?? parkedPause(name, goal, ledger);
}

function paused(why: string): Hold {
  return { kind: "paused", why };
}

function rebuiltPause(name: string, ledger: Ledger, snapshot: Snapshot): Hold | undefined {
  const { rebuilt } = ledger;
  if (!rebuilt || rebuilt.contract !== snapshot.contract?.blob) return undefined;
  const isAnyOpen = ledger.tasks.some((task) => !task.closed && rebuilt.tasks.includes(task.id));
  if (!isAnyOpen || notesOn(ledger, name).askedAt !== undefined) return undefined;
  return paused(
    "The ledger was lost and has been rebuilt, so every goal is paused. Merge or close the open nightloop pull requests, commit any change to the contract, or resume a goal on the status issue.",
  );
}

/** The only pause that also stops work already begun. */
export function commandedPause(name: string, ledger: Ledger): Hold | undefined {
  const pause = pauseOf(ledger, name);
  if (!pause) return undefined;
  return paused(`The goal ${name} was paused by ${pause.by}. Comment "/nightloop resume ${name}" on the status issue.`);
}

/** The contract's `pause.flagged` and `pause.failures`. What was parked before a person last resumed does not count. */
function parkedPause(name: string, goal: Goal, ledger: Ledger): Hold | undefined {
  const { askedAt = 0 } = notesOn(ledger, name);
  const counts = (task: Task): boolean => isParked(task) && (task.settledAt ?? 0) > askedAt;
  const judged = ledger.tasks.filter((task) => task.goal === name && task.settledAt !== undefined);
  const flagger = judged.find((task) => task.overFlagged && counts(task));
  if (flagger)
    return paused(`The goal ${name} is paused: too many items are flagged. Merge, close or resume #${flagger.pull}.`);
  const latest = judged.toSorted((a, b) => (a.settledAt ?? 0) - (b.settledAt ?? 0)).slice(-goal.pause.failures);
  if (latest.length < goal.pause.failures || !latest.every(counts)) return undefined;
  return paused(
    `The goal ${name} is paused after ${plural(latest.length, "parked task")} in a row. Merge, close or resume one of them.`,
  );
}
