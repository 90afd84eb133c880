import type { Ledger } from "../../task/ledger.ts";
import { isLeased } from "../../task/task.ts";
import { HOUR_MS } from "../time.ts";
import { nextSlot, type Schedule } from "./schedule.ts";

/** The longest delay to a scheduled run that GitHub's users report. */
export const GRACE_HOURS = 12;
/** GitHub drops slots, and a run drains the queue, so one run stands for the slots that closely follow it. */
const COVERED_HOURS = 6;

/** When the loop was last known to be running. A run is recorded only as it ends, so a live lease means now. */
export function lastSeen(ledger: Ledger, now: number): number | undefined {
  if (ledger.tasks.some((task) => isLeased(task, now))) return now;
  // A record from a machine whose clock was far ahead would otherwise hide any silence until that date.
  const ends = ledger.runs.map(({ at, seconds }) => at + seconds * 1000).filter((end) => end < now + HOUR_MS);
  return ends.length > 0 ? ends.reduce((a, b) => Math.max(a, b)) : undefined;
}

/** The first slot that must bring a run: after the last one or, if there has been none, after the workflow's commit. */
export function dueAfter(
  schedules: readonly Schedule[],
  seenAt: number | undefined,
  addedAt: number | undefined,
): number | undefined {
  const from = seenAt === undefined ? addedAt : seenAt + COVERED_HOURS * HOUR_MS;
  return from === undefined ? undefined : nextSlot(schedules, from);
}

export function isOverdue(due: number, now: number): boolean {
  return now > due + GRACE_HOURS * HOUR_MS;
}
