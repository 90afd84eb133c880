import { goalNamed } from "../contract/schema.ts";
import type { RefUpdate, Refusal } from "../git/remote.ts";
import { writeRecord } from "../ledger/records.ts";
import { capHold, dollarsLeftToday, slotsTaken, spendingHold } from "../plan/limits.ts";
import type { Step } from "../plan/plan.ts";
import { Fault, messageOf } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { type Ledger, taskIn, withSpend, withTask } from "../task/ledger.ts";
import { branchOf, isLeased, recordRefOf, type Sha, type Task } from "../task/task.ts";
import type { Keeper, Saving } from "./keeper.ts";
import type { Loop } from "./loop.ts";
import { type Observation, withoutDeadLeases } from "./observe.ts";
import { thisMachine } from "./process.ts";
import { pushFault } from "./push-fault.ts";

/** A run's hold on a task. Every save renews it, and none lands once another run has taken it. */
export class Held implements Keeper {
  task: Task;
  readonly allowance: number;
  readonly #loop: Loop;
  readonly #renewal: NodeJS.Timeout;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(loop: Loop, task: Task) {
    this.task = task;
    this.allowance = task.lease?.reserved ?? 0;
    this.#loop = loop;
    this.#renewal = setInterval(() => {
      if ((this.task.lease?.until ?? 0) - Date.now() > loop.leaseMs / 2) return;
      this.save({}).catch((error) => loop.say(`The lease was not renewed: ${messageOf(error)}`));
    }, loop.leaseMs / 10).unref();
  }

  async latestBase(): Promise<Sha> {
    const { defaultBranch } = await this.#loop.github.observe({
      labels: [],
      issues: [],
      pulls: [],
      branches: [],
      closedPullsToo: false,
    });
    await this.#loop.remote.fetchCommits([defaultBranch.head]);
    return defaultBranch.head;
  }

  save({ task: changes, record, branch }: Saving): Promise<Refusal | undefined> {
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
      return this.#swap(next, (ledger) => withSpend(ledger, next.goal, cost, Date.now()), refs);
    });
  }

  /** A task on which nothing was done is forgotten, so that its issue is as eligible as before. */
  async release(changes: Partial<Task> = {}, limitedUntil?: number): Promise<void> {
    clearInterval(this.#renewal);
    const refusal = await this.#inTurn(() => {
      const isUntouched =
        this.task.progress.at === "attempting" && this.task.record === undefined && this.task.crashes === 0;
      const next = isUntouched ? undefined : { ...this.task, ...changes, lease: undefined };
      return this.#swap(next, (ledger) => (limitedUntil === undefined ? ledger : { ...ledger, limitedUntil }), []);
    });
    if (refusal) throw pushFault(refusal, "the ledger");
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const next = this.#queue.then(work, work);
    this.#queue = next;
    return next;
  }

  async #swap(
    next: Task | undefined,
    also: (ledger: Ledger) => Ledger,
    refs: RefUpdate[],
  ): Promise<Refusal | undefined> {
    const { store, id: run } = this.#loop;
    const { id } = this.task;
    const result = await store.swap(
      (ledger) => (taskIn(ledger, id)?.lease?.run === run ? also(withTask(ledger, id, next)) : undefined),
      refs,
    );
    if (result.kind === "refused") return result.refusal;
    if (result.kind === "moved") {
      throw new Fault(
        `The branch ${branchOf(this.task)} holds commits that nightloop did not expect, so it pushed nothing.`,
        {
          remedy: "Rename or delete that branch. The work is saved, and the next run pushes it.",
        },
      );
    }
    if (result.kind === "declined") {
      const lost = new Interruption(`Another run has taken over ${id}.`);
      this.#loop.stop(lost);
      throw lost;
    }
    this.task = next ?? this.task;
    return undefined;
  }
}

/** Takes the lease, checking the cap and reserving the budget in the same swap. Nothing, if another run was quicker. */
export async function takeLease(
  loop: Loop,
  seen: Observation,
  step: Step,
  changes: Partial<Task>,
): Promise<Held | undefined> {
  const { contract } = seen;
  const result = await loop.store.swap((stored) => {
    const now = Date.now();
    const ledger = withoutDeadLeases(seen.catchUp(stored));
    const current = taskIn(ledger, step.task.id);
    if (step.kind === "start") {
      const isTaken =
        current ||
        ledger.tasks.some((task) => !task.closed && task.issue && task.issue.number === step.task.issue?.number);
      if (isTaken || capHold(contract, slotsTaken(ledger))) return undefined;
    } else if (
      !current ||
      current.closed ||
      isLeased(current, now) ||
      current.record !== step.task.record ||
      current.published !== step.task.published
    ) {
      return undefined;
    }
    const task = { ...(current ?? step.task), ...changes };
    const goal = goalNamed(contract, task.goal);
    let reserved = 0;
    if (goal && task.progress.at === "attempting") {
      if (spendingHold(contract, task.goal, goal, ledger, now)) return undefined;
      reserved = Math.max(
        0,
        Math.min(goal.budget.dollars - task.spent.dollars, dollarsLeftToday(contract, task.goal, goal, ledger, now)),
      );
    }
    const lease = { run: loop.id, machine: thisMachine(), pid: process.pid, until: now + loop.leaseMs, reserved };
    // A lease that was never released belonged to a run that died.
    return withTask(ledger, task.id, { ...task, lease, crashes: task.crashes + (task.lease ? 1 : 0) });
  });
  if (result.kind === "refused") throw pushFault(result.refusal, "the ledger");
  const task = result.kind === "swapped" ? taskIn(result.ledger, step.task.id) : undefined;
  return task && new Held(loop, task);
}
