import { type Contract, type Goal, goalNamed } from "../contract/schema.ts";
import { isOpen } from "../contract/window.ts";
import { dayOf, type Ledger } from "../task/ledger.ts";
import type { Task } from "../task/task.ts";
import { dollars } from "../task/words.ts";

/** Less than this buys no request worth making. */
const LEAST_DOLLARS = 0.01;

export type Hold = { kind: "cap" | "paused" | "budget" | "window" | "usage-limit"; why: string };

/** Unfinished tasks, parked ones too. */
export function slotsTaken(ledger: Ledger): number {
  return ledger.tasks.filter((task) => !task.closed).length;
}

export function capHold(contract: Contract, taken: number): Hold | undefined {
  if (taken < contract["review-cap"]) return undefined;
  return {
    kind: "cap",
    why: `The review cap of ${contract["review-cap"]} is reached. Merge or close a nightloop pull request.`,
  };
}

export function spentOn(ledger: Ledger, goal: string): number {
  return Object.values(ledger.spend).reduce((sum, day) => sum + ((Object.hasOwn(day, goal) && day[goal]) || 0), 0);
}

/** Today's budget less what is spent and what other workers have reserved, overall and for this goal. */
function dollarsLeftToday(contract: Contract, name: string, goal: Goal, ledger: Ledger, now: number): number {
  const reserved = ledger.tasks.flatMap((task) => (task.lease ? [[task.goal, task.lease.reserved] as const] : []));
  const forfeited = (ledger.forfeits ?? [])
    .filter(({ day }) => day === dayOf(now))
    .map((forfeit) => [forfeit.goal, forfeit.dollars] as const);
  const used = [...Object.entries(ledger.spend[dayOf(now)] ?? {}), ...reserved, ...forfeited];
  const total = (rows: typeof used): number => rows.reduce((sum, [, amount]) => sum + amount, 0);
  const ownLeft = goal.budget["daily-dollars"] - total(used.filter(([owner]) => owner === name));
  const promised = total(reserved.filter(([owner]) => owner === name));
  const everLeft = (goal.budget["total-dollars"] ?? Number.POSITIVE_INFINITY) - spentOn(ledger, name) - promised;
  return Math.max(0, Math.min(contract.budget["daily-dollars"] - total(used), ownLeft, everLeft));
}

/** Why no agent may start on this goal now, even to resume. */
export function spendingHold(
  contract: Contract,
  name: string,
  goal: Goal,
  ledger: Ledger,
  now: number,
): Hold | undefined {
  if (ledger.limitedUntil !== undefined && ledger.limitedUntil > now) {
    return {
      kind: "usage-limit",
      why: `The provider's usage limit lasts until ${new Date(ledger.limitedUntil).toISOString()}.`,
    };
  }
  const total = goal.budget["total-dollars"];
  if (total !== undefined && total - spentOn(ledger, name) < Math.min(LEAST_DOLLARS, total)) {
    return {
      kind: "budget",
      why: `The goal ${name} has used its ${dollars(total)}. Raise budget.total-dollars to go on.`,
    };
  }
  const daily = Math.min(contract.budget["daily-dollars"], goal.budget["daily-dollars"]);
  if (dollarsLeftToday(contract, name, goal, ledger, now) < Math.min(LEAST_DOLLARS, daily)) {
    return { kind: "budget", why: `Today's budget of ${dollars(daily)} is used. It renews at midnight UTC.` };
  }
  return undefined;
}

/** As much of what a task wants as the budgets allow, and why, if they allow none. */
export function reservationFor(
  task: Task,
  wanted: number,
  contract: Contract,
  ledger: Ledger,
  now: number,
): { dollars: number; hold?: Hold } {
  const goal = goalNamed(contract, task.goal);
  if (!goal) return { dollars: 0 };
  const hold = spendingHold(contract, task.goal, goal, ledger, now);
  if (hold) return { dollars: 0, hold };
  return { dollars: Math.max(0, Math.min(wanted, dollarsLeftToday(contract, task.goal, goal, ledger, now))) };
}

export function windowHold({ window }: Contract, now: number): Hold | undefined {
  if (!window || isOpen(window, now)) return undefined;
  return {
    kind: "window",
    why: `It is outside the window (${window.hours}, ${window.days.join(", ")}, ${window.timezone}).`,
  };
}
