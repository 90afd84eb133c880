import { type Counts, count, STATUSES, total } from "./sum.ts";
import { RUNNERS, type Runner } from "./table.ts";
import type { Ending, Sighting, Tally, Test } from "./types.ts";

export function summaryEndings(text: string): Ending[] {
  return RUNNERS.flatMap((runner) =>
    Array.from(text.matchAll(runner.summary), ({ 0: summary, index }) => ({
      start: index,
      end: index + summary.length,
      read: (body: string): Tally => read(runner, summary, body),
    })),
  );
}

function read(runner: Runner, summary: string, body: string): Tally {
  const seen = runner.tests?.(runner.opening ? body.slice(Math.max(0, body.lastIndexOf(runner.opening))) : body) ?? [];
  const counts = counted(runner, summary, seen);
  const tests = STATUSES.flatMap((status) =>
    believable(
      seen.filter((test) => test.status === status && test.kind !== "file"),
      counts[status],
    ),
  );
  return { runners: [runner.name], ...counts, tests, named: tests.length === total(counts), unit: "tests" };
}

function counted(runner: Runner, summary: string, seen: Sighting[]): Counts {
  // Nine digits at most, so that sums stay exact whatever is printed.
  const add = (pattern: RegExp): number =>
    Array.from(summary.matchAll(pattern)).reduce((n, [, digits = ""]) => n + Number(digits.slice(0, 9)), 0);
  const counts = { passed: 0, failed: add(runner.failed), skipped: add(runner.skipped) };
  if ("passed" in runner) counts.passed = add(runner.passed);
  const doubted = runner.recount?.(summary);
  if (doubted) counts[doubted] = count(seen)[doubted] || counts[doubted];
  if ("total" in runner) counts.passed = add(runner.total) - counts.failed - counts.skipped;
  const files = count(seen.filter(({ kind }) => kind === "file"));
  for (const status of STATUSES) counts[status] = Math.max(0, counts[status] - files[status]);
  return counts;
}

/** More lines than the summary counts means that some are suites or chatter, and there is no telling which. */
function believable(seen: Sighting[], expected: number): Test[] {
  const tests = seen.length === expected ? seen : seen.filter(({ kind }) => kind !== "parent");
  return tests.length > expected ? [] : tests.map(({ name, status }) => ({ name, status }));
}
