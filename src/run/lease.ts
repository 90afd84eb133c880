import { type Contract, goalNamed } from "../contract/schema.ts";
import type { RefUpdate, Refusal } from "../git/remote.ts";
import { writeRecord } from "../ledger/records.ts";
import { capHold, dollarsLeftToday, slotsTaken, spendingHold } from "../plan/limits.ts";
import { messageOf } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { type Ledger, taskIn, withSpend, withTask } from "../task/ledger.ts";
import { branchOf, isLeased, isSameTask, recordRefOf, type Task } from "../task/task.ts";
import type { Saving } from "./keeper.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { thisMachine } from "./process.ts";
import { pushFault } from "./push-fault.ts";

type Also = (ledger: Ledger) => Ledger;
export type Leasing = Pick<Loop, "id" | "store" | "remote" | "leaseMs" | "say" | "stop">;

/** A run's hold on a task. Every save renews it, and none lands once another run has taken it. */
export class Lease {
  task: Task;
  /** As of the last swap. */
  ledger: Ledger;
  readonly #loop: Leasing;
  readonly #renewal: NodeJS.Timeout;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(loop: Leasing, ledger: Ledger, task: Task) {
    this.task = task;
    this.ledger = ledger;
    this.#loop = loop;
    this.#renewal = setInterval(() => {
      if ((this.task.lease?.until ?? 0) - Date.now() > loop.leaseMs / 2) return;
      this.save({}).catch((error) => loop.say(`The lease was not renewed: ${messageOf(error)}`));
    }, loop.leaseMs / 10).unref();
  }

  save({ task: changes, record, branch }: Saving, also: Also = (ledger) => ledger): Promise<Refusal | undefined> {
    return this.#inTurn(async () => {
      const { remote, leaseMs } = this.#loop;
      const next: Task = { ...this.task, ...changes };
      const refs: RefUpdate[] = branch ? [{ ref: `refs/heads/${branchOf(next)}`, ...branch }] : [];
      if (record) {
        next.record = await writeRecord(remote.repository, record);
        refs.push({ ref: recordRefOf(next), from: "any", to: next.record });
      }
      const cost = next.spent.dollars - this.task.spent.dollars;
      next.lease &&= { ...next.lease, until: Date.now() + leaseMs, reserved: Math.max(0, next.lease.reserved - cost) };
      return this.#swap(
        (ledger) => also(withSpend(withTask(ledger, next.id, next), next.goal, cost, Date.now())),
        refs,
      );
    });
  }

  async reserve(contract: Contract, dollars: number): Promise<number> {
    // Sums of prices carry rounding, which must not cost a push or read as a limit.
    const isCovered = (): boolean => (this.task.lease?.reserved ?? 0) >= dollars - 1e-9;
    if (isCovered()) return dollars;
    let why: string | undefined;
    await this.#inTurn(() =>
      this.#swap((ledger) => {
        const { amount, hold } = reservation(
          contract,
          withTask(ledger, this.task.id, { ...this.task, lease: undefined }),
          this.task,
          dollars,
        );
        why = hold;
        return withTask(ledger, this.task.id, {
          ...this.task,
          lease: this.task.lease && { ...this.task.lease, reserved: amount },
        });
      }),
    );
    if (why !== undefined) throw new Interruption(why);
    return isCovered() ? dollars : (this.task.lease?.reserved ?? 0);
  }

  /** A task on which nothing was done is forgotten, so that its issue is as eligible as before. */
  async release(changes: Partial<Task> = {}, also: Also = (ledger) => ledger): Promise<void> {
    clearInterval(this.#renewal);
    const refusal = await this.#inTurn(() => {
      const { id, progress, record, crashes, pull } = this.task;
      const isUntouched = progress.at === "attempting" && record === undefined && pull === undefined && crashes === 0;
      return this.#swap((ledger) =>
        also(withTask(ledger, id, isUntouched ? undefined : { ...this.task, ...changes, lease: undefined })),
      );
    });
    if (refusal) throw pushFault(refusal, "the ledger");
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const next = this.#queue.then(work, work);
    this.#queue = next;
    return next;
  }

  async #swap(change: Also, refs: RefUpdate[] = []): Promise<Refusal | undefined> {
    const { store, id: run } = this.#loop;
    const { id } = this.task;
    const result = await store.swap(
      (ledger) => (taskIn(ledger, id)?.lease?.run === run ? change(ledger) : undefined),
      refs,
    );
    if (result.kind === "refused") return result.refusal;
    if (result.kind === "declined") {
      clearInterval(this.#renewal);
      const lost = new Interruption(`Another run has taken over ${id}.`);
      this.#loop.stop(lost);
      throw lost;
    }
    this.ledger = result.ledger;
    // A lost reply can come back with a later ledger, in which the task is already another run's.
    const stored = taskIn(result.ledger, id);
    if (stored && (stored.lease?.run ?? run) === run) this.task = stored;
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
