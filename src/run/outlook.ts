import type { Outlook } from "../health/status.ts";
import { standingFlags, tasksOf, unflaggedIn } from "../plan/batches.ts";
import { spentOn } from "../plan/limits.ts";
import { plan } from "../plan/plan.ts";
import { type Ledger, notesOn } from "../task/ledger.ts";
import { dollars, plural } from "../task/words.ts";
import type { Observation } from "./observe.ts";
import { stepWords } from "./summary.ts";

function progressOf({ contract }: Observation, ledger: Ledger, name: string): string {
  const goal = contract.goals[name];
  const merged = ledger.tasks.filter((task) => task.goal === name && task.closed?.merged).length;
  const flags = goal ? standingFlags(ledger, name, goal) : [];
  const { left } = notesOn(ledger, name);
  const done = tasksOf(ledger, name).flatMap((task) => (task.closed?.merged ? unflaggedIn(task) : []));
  const items =
    goal?.items === undefined || left === undefined ? "" : ` ${plural(done.length, "item")} done, ${left} not started.`;
  const flagged =
    flags.length === 0 ? "" : ` Flagged: ${flags.map(({ item, reason }) => `${item} (${reason})`).join("; ")}`;
  return `${merged} merged, ${dollars(spentOn(ledger, name))} spent.${items}${flagged}`;
}

/** What the status issue shows of the plan, made afresh for a ledger that has moved on since the observation. */
export function outlookOf(seen: Observation, ledger: Ledger, now: number): Outlook {
  const { goals, steps, skipped, holds } = plan(seen.contract, seen.snapshot, ledger, now);
  const waiting = skipped
    .filter(({ kind }) => kind === "waiting")
    .map(({ issue, title }) => ({ what: `When it may: #${issue}`, title }));
  return {
    goals: goals.map(({ name, state, why }) => ({ name, state, why, progress: progressOf(seen, ledger, name) })),
    holds: holds.map(({ why }) => why),
    next: [...steps.map(stepWords), ...waiting],
    skipped,
    dailyDollars: seen.contract.budget["daily-dollars"],
  };
}
