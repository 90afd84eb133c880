import pLimit from "p-limit";
import { type Contract, goalNamed } from "../contract/schema.ts";
import type { RefUpdate, Refusal } from "../git/remote.ts";
import { writeRecord } from "../ledger/records.ts";
import { capHold, dollarsLeftToday, slotsTaken, spendingHold } from "../plan/limits.ts";
import { messageOf } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { type Ledger, taskIn, withSpend, withTask } from "../task/ledger.ts";
import { branchOf, isLeased, isSameTask, recordRefOf, type Spent, type Task } from "../task/task.ts";
import type { Saving } from "./keeper.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { thisMachine } from "./process.ts";
import { pushFault } from "./push-fault.ts";

type Also = (ledger: Ledger) => Ledger;
export type Leasing = Pick<Loop, "id" | "store" | "remote" | "leaseMs" | "say" | "stop">;

/** Given the task as the ledger has it, with its lease renewed and its spend brought up to date. */
type Change = (task: Task, ledger: Ledger) => Task | undefined;

const NOTHING_ELSE: Also = (ledger) => ledger;

/** A run's hold on a task. Every save renews it, and none lands once another run has taken it. */
export class Lease {
  task: Task;
  /** As of the last swap. */
  ledger: Ledger;
  readonly #loop: Leasing;
  readonly #renewal: NodeJS.Timeout;
  readonly #inTurn = pLimit(1);
  /** Money is gone whether or not its save lands, so every later swap carries it. */
  #spent: Spent;

  constructor(loop: Leasing, ledger: Ledger, task: Task) {
    this.task = task;
    this.ledger = ledger;
    this.#loop = loop;
    this.#spent = task.spent;
    this.#renewal = setInterval(() => {
      if (isLeased(this.task, Date.now() + loop.leaseMs / 2) || this.#inTurn.activeCount > 0) return;
      this.save({}).catch((error) => loop.say(`The lease was not renewed: ${messageOf(error)}`));
    }, loop.leaseMs / 10).unref();
  }

  save({ task: changes, record, branch }: Saving, also = NOTHING_ELSE): Promise<Refusal | undefined> {
    return this.#inTurn(async () => {
      this.#spent = changes?.spent ?? this.#spent;
      const commit = record && (await writeRecord(this.#loop.remote.repository, record));
      const refs: RefUpdate[] = branch ? [{ ref: `refs/heads/${branchOf(this.task)}`, ...branch }] : [];
      if (commit) refs.push({ ref: recordRefOf(this.task), from: "any", to: commit });
      return this.#swap((task) => ({ ...task, ...changes, record: commit ?? task.record }), also, refs);
    });
  }

  /** For what no swap can guard. After a stall the task may be another run's, and then this throws. */
  async confirm(): Promise<void> {
    if (!isLeased(this.task, Date.now())) await this.save({});
  }

  async reserve(contract: Contract, dollars: number): Promise<number> {
    // Sums of prices carry rounding, which must not cost a push or read as a limit.
    const isCovered = (): boolean => (this.task.lease?.reserved ?? 0) >= dollars - 1e-9;
    let why: string | undefined;
    const reserving: Change = (task, ledger) => {
      const { amount, hold } = reservation(contract, withTask(ledger, task.id, undefined), task, dollars);
      why = hold;
      return { ...task, lease: task.lease && { ...task.lease, reserved: amount } };
    };
    if (!isCovered()) await this.#inTurn(() => this.#swap(reserving));
    await this.confirm();
    if (why !== undefined) throw new Interruption(why);
    return isCovered() ? dollars : (this.task.lease?.reserved ?? 0);
  }

  /** A task on which nothing was done is forgotten, so that its issue is as eligible as before. */
  async release(changes: Partial<Task> = {}, also = NOTHING_ELSE): Promise<void> {
    clearInterval(this.#renewal);
    const releasing: Change = (task) => {
      const { progress, record, crashes, pull } = task;
      const isUntouched = progress.at === "attempting" && record === undefined && pull === undefined && crashes === 0;
      return isUntouched ? undefined : { ...task, ...changes, lease: undefined };
    };
    const refusal = await this.#inTurn(() => this.#swap(releasing, also));
    if (refusal) throw pushFault(refusal, "the ledger");
  }

  async #swap(change: Change, also = NOTHING_ELSE, refs: RefUpdate[] = []): Promise<Refusal | undefined> {
    const { store, id: run, leaseMs } = this.#loop;
    const { id, goal } = this.task;
    let written: Task | undefined;
    const result = await store.swap((before) => {
      // Not `this.task`: a save that seemed to fail may have landed, and must not be undone.
      const stored = taskIn(before, id);
      if (stored?.lease?.run !== run) return undefined;
      const now = Date.now();
      const cost = this.#spent.dollars - stored.spent.dollars;
      const lease = { ...stored.lease, until: now + leaseMs, reserved: Math.max(0, stored.lease.reserved - cost) };
      const ledger = withSpend(before, goal, cost, now);
      written = change({ ...stored, spent: this.#spent, lease }, ledger);
      return also(withTask(ledger, id, written));
    }, refs);
    if (result.kind === "refused") return result.refusal;
    // A lost reply can come back with a later ledger, in which the task is already another run's.
    if (result.kind === "declined" || (written?.lease && taskIn(result.ledger, id)?.lease?.run !== run)) {
      clearInterval(this.#renewal);
      const lost = new Interruption(`Another run has taken over ${id}.`);
      this.#loop.stop(lost);
      throw lost;
    }
    this.ledger = result.ledger;
    this.task = written ?? this.task;
    return undefined;
  }
}

function reservation(
  contract: Contract,
  ledger: Ledger,
  task: Task,
  dollars: number,
): { amount: number; hold?: string | undefined } {
  const goal = goalNamed(contract, task.goal);
  if (!goal) return { amount: 0 };
  const hold = spendingHold(contract, task.goal, goal, ledger, Date.now())?.why;
  return {
    amount: hold ? 0 : Math.max(0, Math.min(dollars, dollarsLeftToday(contract, task.goal, goal, ledger, Date.now()))),
    hold,
  };
}

export type Claim = {
  /** As the plan saw it, or made it. */
  task: Task;
  isNew: boolean;
  changes: Partial<Task>;
  /** What to reserve for an attempt that is about to run. */
  dollars?: number | undefined;
  also?: Also | undefined;
};

/** Takes the lease, checking the cap and reserving the budget in the same swap. Nothing, if another run was quicker. */
export async function takeLease(
  loop: Leasing,
  seen: Pick<Observation, "contract" | "catchUp">,
  { task: planned, isNew, changes, dollars, also }: Claim,
): Promise<Lease | undefined> {
  const { contract } = seen;
  const result = await loop.store.swap((stored) => {
    const now = Date.now();
    const ledger = seen.catchUp(stored);
    const current = taskIn(ledger, planned.id);
    const isRival = (task: Task): boolean =>
      !task.closed &&
      (planned.issue ? task.issue?.number === planned.issue.number : task.goal === planned.goal && !task.issue);
    // The step was planned for the task as it then stood, so any change to it calls for a new plan.
    const isStale = isNew
      ? current || ledger.tasks.some(isRival) || capHold(contract, slotsTaken(ledger))
      : !current || isLeased(current, now) || !isSameTask(current, planned);
    if (isStale) return undefined;
    const { amount, hold } =
      dollars === undefined ? { amount: 0, hold: undefined } : reservation(contract, ledger, planned, dollars);
    if (hold) return undefined;
    const lease = {
      run: loop.id,
      machine: thisMachine(),
      pid: process.pid,
      until: now + loop.leaseMs,
      reserved: amount,
    };
    // A lease that was never released belonged to a run that died.
    const leased = withTask(ledger, planned.id, {
      ...planned,
      ...changes,
      lease,
      crashes: planned.crashes + (planned.lease ? 1 : 0),
    });
    return also?.(leased) ?? leased;
  });
  if (result.kind === "refused") throw pushFault(result.refusal, "the ledger");
  if (result.kind === "declined") return undefined;
  const task = taskIn(result.ledger, planned.id);
  return task?.lease?.run === loop.id ? new Lease(loop, result.ledger, task) : undefined;
}
