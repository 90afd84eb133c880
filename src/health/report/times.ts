import type { Task } from "../../task/task.ts";
import { closedWithin } from "./pulls.ts";

export type Spread = { count: number; median: number; p90: number };
/** Null where nothing was measured, which is not the same as no time. */
export type Times = Record<"attempt" | "acceptance" | "review", Spread | null>;

/** The machine's stages are those of tasks first judged in the period; review is that of PRs that ended in it. */
export function timesOf(tasks: readonly Task[], since: number, until: number): Times {
  const judged = tasks.filter((task) => {
    const at = task.reviewableAt ?? task.settledAt;
    return at !== undefined && at >= since && at <= until;
  });
  const waits = closedWithin(tasks, since, until).flatMap(({ closed, reviewableAt }) =>
    closed && reviewableAt !== undefined && closed.at >= reviewableAt ? (closed.at - reviewableAt) / 1000 : [],
  );
  return {
    attempt: spreadOf(judged.flatMap((task) => task.spent.seconds || [])),
    acceptance: spreadOf(judged.flatMap((task) => task.acceptanceSeconds ?? [])),
    review: spreadOf(waits),
  };
}

/** The 90th percentile is by nearest rank, so it is a time that something really took. */
function spreadOf(values: readonly number[]): Spread | null {
  const sorted = values.toSorted((a, b) => a - b);
  const count = sorted.length;
  if (count === 0) return null;
  const ranked = (rank: number): number => sorted[Math.ceil(rank) - 1] ?? 0;
  return { count, median: (ranked(count / 2) + ranked((count + 1) / 2)) / 2, p90: ranked((count * 9) / 10) };
}
