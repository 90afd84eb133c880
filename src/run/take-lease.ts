import type { Contract } from "../contract/schema.ts";
import { capHold, reservationFor, slotsTaken } from "../plan/limits.ts";
import { type Ledger, taskIn, withTask } from "../task/ledger.ts";
import { isLeased, isSameTask, type Task } from "../task/task.ts";
import { changeLedger } from "./change-ledger.ts";
import type { Claim } from "./claim.ts";
import { Lease } from "./lease.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { thisMachine } from "./process.ts";

/** Takes the lease, checking the cap and reserving the budget in the same swap. Nothing, if another run was quicker. */
export async function takeLease(
  loop: Loop,
  { contract, catchUp }: Observation,
  claim: Claim,
): Promise<Lease | undefined> {
  const { task, isNew, changes, dollars, also } = claim;
  const after = await changeLedger(loop.store, (stored) => {
    const now = Date.now();
    const ledger = catchUp(stored);
    const isAsPlanned = isNew ? hasRoomFor(task, contract, ledger) : isUnchanged(task, ledger, now);
    if (!isAsPlanned) return undefined;
    const reservation = dollars === undefined ? undefined : reservationFor(task, dollars, contract, ledger, now);
    if (reservation?.hold) return undefined;
    const lease = {
      run: loop.id,
      machine: thisMachine(),
      pid: process.pid,
      until: now + loop.leaseMs,
      reserved: reservation?.dollars ?? 0,
    };
    // A lease that was never released belonged to a run that died.
    const crashes = task.crashes + (task.lease ? 1 : 0);
    const leased = withTask(ledger, task.id, { ...task, ...changes, lease, crashes });
    return also?.(leased) ?? leased;
  });
  if (!after) return undefined;
  // A lost reply can come back with a later ledger, in which the task is already another run's.
  const held = taskIn(after, task.id);
  return held?.lease?.run === loop.id ? new Lease(loop, after, held) : undefined;
}

/** An issue has one unfinished task at a time, and so has a goal that works in batches. */
function hasRoomFor({ id, issue, goal }: Task, contract: Contract, ledger: Ledger): boolean {
  const isSameWork = (other: Task): boolean =>
    issue ? other.issue?.number === issue.number : other.goal === goal && !other.issue;
  const isTaken = ledger.tasks.some((other) => other.id === id || (!other.closed && isSameWork(other)));
  return !isTaken && !capHold(contract, slotsTaken(ledger));
}

/** The step was planned for the task as it then stood, so any change to it calls for a new plan. */
function isUnchanged(planned: Task, ledger: Ledger, now: number): boolean {
  return isSameTask(taskIn(ledger, planned.id), planned) && !isLeased(planned, now);
}
