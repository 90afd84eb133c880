import type { Status, Tally, Test } from "./types.ts";

export type Counts = Record<Status, number>;

export const STATUSES: Status[] = ["passed", "failed", "skipped"];
const COARSEST_FIRST: Tally["unit"][] = ["packages", "files", "assertions", "tests"];

export function count(tests: Test[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status] += 1;
  return counts;
}

export function total({ passed, failed, skipped }: Counts): number {
  return passed + failed + skipped;
}

/** A run whose every test is known by name. */
export function listed(runner: string, tests: Test[]): Tally {
  return { runners: [runner], ...count(tests), tests, named: true, unit: "tests" };
}

export function sum(runs: Tally[]): Tally | undefined {
  const [first] = runs;
  if (!first) return undefined;
  const add = (status: Status): number => runs.reduce((n, run) => n + run[status], 0);
  const units = new Set(runs.filter((run) => total(run) > 0).map((run) => run.unit));
  return {
    runners: [...new Set(runs.flatMap((run) => run.runners))],
    passed: add("passed"),
    failed: add("failed"),
    skipped: add("skipped"),
    tests: runs.flatMap((run) => run.tests),
    named: runs.every((run) => run.named),
    unit: COARSEST_FIRST.find((unit) => units.has(unit)) ?? first.unit,
  };
}
