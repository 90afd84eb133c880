import type { Goal } from "../contract/schema.ts";
import type { Ending } from "../task/evidence.ts";
import type { Account } from "../task/record.ts";
import type { Spent } from "../task/task.ts";
import { clip, dollars, plural } from "../task/words.ts";
import { describeExit, succeeded } from "../workspace/job.ts";
import type { Turn } from "../workspace/turn.ts";

type Budget = Goal["budget"];

const MOST_IDLE_TURNS = 2;

export function outOfTime(budget: Budget): Ending {
  return { kind: "budget", detail: `The agent used all of its ${plural(budget.minutes, "minute")} (budget.minutes).` };
}

export function outOfDollars(budget: Budget): Ending {
  return { kind: "budget", detail: `The agent used all of its ${dollars(budget.dollars)} (budget.dollars).` };
}

/** Why no further turn may start. */
export function exhausted(budget: Budget, spent: Spent): Ending | undefined {
  if (spent.dollars >= budget.dollars) return outOfDollars(budget);
  if (spent.seconds >= budget.minutes * 60) return outOfTime(budget);
  if (spent.turns < budget.turns) return undefined;
  return { kind: "budget", detail: `The agent used all of its ${plural(budget.turns, "turn")} (budget.turns).` };
}

/**
 * How a turn that nothing cut short ends the attempt, or nothing if another should follow. `account` has this turn's
 * idleness, and the previous turn's `badReport`.
 */
export function endingOf(turn: Turn, account: Account, budget: Budget): Ending | undefined {
  const { exit, report } = turn;
  const failed = (detail: string): Ending => ({ kind: "agent-failed", detail: clip(detail.trim(), 3000) });
  const hasReported = report.kind === "read";
  if (!hasReported && turn.trouble?.kind === "budget") return outOfDollars(budget);
  if (!hasReported && exit.kind === "timed-out") return outOfTime(budget);
  // A report stands when it was we who ended the turn. When the agent itself says that it failed, it does not.
  const wasEnded =
    turn.lingered ||
    (hasReported && (exit.kind === "timed-out" || exit.kind === "aborted" || turn.trouble !== undefined));
  if (turn.error !== undefined && turn.trouble === undefined)
    return failed(`The agent reported an error: ${turn.error}`);
  if (exit.kind === "over-limit" || (!succeeded(exit) && !wasEnded))
    return failed(`The agent did not finish (${describeExit(exit, 0)}).\n${turn.complaints}`);
  if (report.kind === "refused")
    return account.badReport ? failed(`The agent's report ${report.why}, for the second turn in a row.`) : undefined;

  const status = report.kind === "read" ? report.value.status : "done";
  if (status === "done") return { kind: "done", detail: "" };
  if (status === "blocked") return { kind: "blocked", detail: "The agent stopped and said that it is blocked." };
  return account.idleTurns >= MOST_IDLE_TURNS
    ? { kind: "stalled", detail: `${MOST_IDLE_TURNS} turns in a row changed nothing.` }
    : undefined;
}
