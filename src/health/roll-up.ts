import { dayOf, type Ledger } from "../task/ledger.ts";
import type { Task } from "../task/task.ts";
import { DAY_MS } from "./time.ts";

const RUNS_KEPT_MS = 35 * DAY_MS;
/** As long as GitHub keeps logs and statuses by default. */
const RECORDS_KEPT_MS = 90 * DAY_MS;
const TOLD_KEPT = 2000;
const MOST_EXPIRED_AT_ONCE = 100;

/** Every run fetches and pushes the ledger, so what is old shrinks to what the report and the planner still need. */
export function rollUp(ledger: Ledger, now: number): Ledger {
  const cutOff = now - RUNS_KEPT_MS;
  const olderRuns = { ...ledger.olderRuns };
  for (const { at, result } of ledger.runs.filter((run) => run.at < cutOff)) {
    olderRuns[dayOf(at)] = { ...olderRuns[dayOf(at)], [result]: (olderRuns[dayOf(at)]?.[result] ?? 0) + 1 };
  }
  // A task that was rebuilt from its PR has a ref and no record of it. `heardUntil` shows whether it was slimmed.
  const isExpired = ({ closed, record, heardUntil = 0 }: Task): boolean =>
    closed !== undefined &&
    closed.at + RECORDS_KEPT_MS < now &&
    (record !== undefined || heardUntil <= closed.at + RECORDS_KEPT_MS);
  return {
    ...ledger,
    runs: ledger.runs.filter((run) => run.at >= cutOff),
    olderRuns,
    told: ledger.told.slice(-TOLD_KEPT),
    tasks: ledger.tasks.map((task) => (isExpired(task) ? slim(task, now) : task)),
    litter: [...ledger.litter, ...ledger.tasks.filter(isExpired).map(({ id }) => id)],
  };
}

function slim({ record, heard, files, terms, latest, waitingOn, ...task }: Task, now: number): Task {
  return { ...task, heardUntil: now };
}

/** The tasks whose refs can go now. An id may have come back into use. */
export function litterOf({ litter, tasks }: Ledger): string[] {
  const inUse = new Set(tasks.filter((task) => task.record !== undefined || task.lease).map(({ id }) => id));
  return [...new Set(litter)].filter((id) => !inUse.has(id)).slice(0, MOST_EXPIRED_AT_ONCE);
}
