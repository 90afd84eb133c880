import pLimit from "p-limit";
import type { Contract } from "../contract/schema.ts";
import type { RefUpdate, Refusal } from "../git/remote.ts";
import { writeRecord } from "../ledger/records.ts";
import { type Hold, reservationFor } from "../plan/limits.ts";
import { messageOf } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { type Ledger, taskIn, withSpend, withTask } from "../task/ledger.ts";
import { branchOf, isLeased, recordRefOf, type Spent, type Task } from "../task/task.ts";
import type { Saving } from "./keeper.ts";
import type { Loop } from "./loop.ts";
import { pushFault } from "./push-fault.ts";

/** A change to the rest of the ledger, made in the same swap. */
export type Also = (ledger: Ledger) => Ledger;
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

  /** Sets aside as much of this as the budgets allow, and gives that. If they allow none, it interrupts the run. */
  async reserve(contract: Contract, dollars: number): Promise<number> {
    const reserved = (): number => this.task.lease?.reserved ?? 0;
    // Sums of prices carry rounding, which must not cost a push or read as a limit.
    const isCovered = (): boolean => reserved() >= dollars - 1e-9;
    let hold: Hold | undefined;
    const reserving: Change = (task, ledger) => {
      // What the task holds already is not another worker's, and must not count against it.
      const reservation = reservationFor(task, dollars, contract, withTask(ledger, task.id, undefined), Date.now());
      hold = reservation.hold;
      return { ...task, lease: task.lease && { ...task.lease, reserved: reservation.dollars } };
    };
    const refusal = isCovered() ? undefined : await this.#inTurn(() => this.#swap(reserving));
    if (refusal) throw pushFault(refusal, "the ledger");
    await this.confirm();
    if (hold) throw new Interruption(hold.why);
    return isCovered() ? dollars : reserved();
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
