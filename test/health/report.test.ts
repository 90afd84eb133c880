import { describe, expect, test } from "vitest";
import { figuresOf } from "../../src/health/report/figures.ts";
import { reportLines } from "../../src/health/report/lines.ts";
import { readSince } from "../../src/health/report/since.ts";
import type { Ledger } from "../../src/task/ledger.ts";
import { DAY, HOUR, judged, ledgerWith, runAt } from "./report-ledgers.ts";
import { playMonth } from "./report-month.ts";

const START = Date.parse("2026-03-01");
const week = (fields: Partial<Ledger>) => figuresOf(ledgerWith(fields), START, START + 7 * DAY);

describe("the published month, played through the planner", () => {
  const month = (options = {}) => {
    const { ledger, until } = playMonth(START, options);
    return figuresOf(ledger, START, until);
  };

  test("gives its figures back, and names issues and review as the limit", () => {
    const figures = month();
    expect(figures.runs).toMatchObject({
      total: 189,
      byResult: { "nothing-eligible": 93, "cap-reached": 64, worked: 32 },
    });
    expect(reportLines(figures).slice(0, 2)).toEqual([
      "The limit is the supply of issues and review, not the schedule: of 189 runs, 93 found nothing eligible and 64 met the review cap, so more issues and more review would lift it.",
      "189 runs: 93 found nothing eligible, 64 met the review cap and 32 worked. 83% were idle and never started an agent.",
    ]);
    expect(figures.pulls).toMatchObject({ merged: 51, closed: 5, waiting: 1, closedByReason: { "verify-failed": 5 } });
    expect(figures.dollars.perMergedPull).toBeCloseTo((57 * 2) / 51);
  });

  test("the same people under a higher cap are limited by issues alone", () => {
    expect(month({ cap: 50 }).bottleneck.limits).toEqual(["issues"]);
  });

  test("a deep backlog that nobody reviews is limited by review alone", () => {
    expect(month({ diary: [{ evening: { label: 20 } }, {}, {}] }).bottleneck.limits).toEqual(["review"]);
  });
});

describe("the bottleneck", () => {
  test.each([
    [{ "nothing-eligible": 8, "cap-reached": 2 }, ["issues"]],
    [{ "nothing-eligible": 1, "cap-reached": 3 }, ["review", "issues"]],
    [{ fault: 5, "nothing-eligible": 5 }, ["faults", "issues"]],
    [{ paused: 9, worked: 1 }, ["paused"]],
    [{ held: 5, worked: 5 }, ["held"]],
    [{ interrupted: 6, worked: 4 }, ["checks"]],
    [{ worked: 6, "nothing-eligible": 4 }, ["checks"]],
    [{}, []],
  ])("of %o is %o", (counts, limits) => {
    expect(week({ olderRuns: { "2026-03-02": counts } }).bottleneck.limits).toEqual(limits);
  });

  test("is review when every run works, but the work then waits longer than it took", () => {
    const task = judged(1, START, {
      spent: { dollars: 1, seconds: 600, turns: 1 },
      closed: { at: START + 9 * HOUR, merged: true },
    });
    expect(week({ runs: [runAt(START, "worked")], tasks: [task] }).bottleneck).toEqual({
      limits: ["review"],
      sentence: expect.stringContaining("10 min of work typically waits 9 h"),
    });
  });
});

test("runs and spend count only within the period, rolled up or not", () => {
  const { runs, dollars, days } = week({
    runs: [START - 1, START, START + 7 * DAY, START + 7 * DAY + 1].map((at) => runAt(at)),
    olderRuns: { "2026-02-28": { worked: 9 }, "2026-03-01": { fault: 2 } },
    spend: { "2026-02-28": { a: 100 }, "2026-03-01": { a: 1, constructor: 2 }, "2026-03-03": { a: 4 } },
  });
  expect(runs).toMatchObject({ total: 4, idle: 2, byResult: { fault: 2, worked: 0 } });
  expect(days.map(({ day }) => day)).toEqual(["2026-03-01", "2026-03-03", "2026-03-08"]);
  expect(dollars).toEqual({
    total: 7,
    perMergedPull: null,
    byGoal: [
      { goal: "a", dollars: 5 },
      { goal: "constructor", dollars: 2 },
    ],
  });
});

test("each pull request is counted once, and an old one still counts while it is open", () => {
  const closed = (at: number, merged: boolean) => ({ closed: { at, merged } });
  const figures = week({
    tasks: [
      judged(1, START - 9 * DAY, closed(START - 1, true)),
      judged(2, START - 9 * DAY, { ...closed(START, true), reason: "budget" }),
      judged(3, START, { ...closed(START + DAY, false), reason: "stalled" }),
      judged(4, START - 9 * DAY, { title: "USER TEXT", goal: "USER TEXT" }),
      judged(5, START, { reason: "secret" }),
      judged(6, START, { progress: { at: "judging", base: "", head: "" } }),
      judged(7, START, { ...closed(START, false), pull: undefined }),
    ],
    faults: [{ step: "key", since: START, message: "USER TEXT" }],
  });
  expect(reportLines(figures)).toContain(
    "Pull requests: 1 merged, 1 waiting for review, 1 closed (had been parked: 1 stalled), 1 parked (1 secret) and 1 in progress.",
  );
  expect(reportLines(figures).join()).not.toContain("USER");
});

test.each([
  [[7], 7, 7],
  [[9, 1, 5], 5, 9],
  [[10, 9, 8, 7, 6, 5, 4, 3, 2, 1], 5.5, 9],
])("of %o the median is %d and the 90th percentile %d", (values, median, p90) => {
  const tasks = values.map((seconds, at) =>
    judged(at, START, {
      spent: { dollars: 0, seconds, turns: 1 },
      closed: { at: START + seconds * 1000, merged: true },
    }),
  );
  const spread = { count: values.length, median, p90 };
  expect(week({ tasks }).seconds).toEqual({ attempt: spread, acceptance: null, review: spread });
});

test("--since reads dates and durations, and nothing else", () => {
  const read = (text: string) => readSince(text, START);
  expect(["7d", "1.5H", "2026-02-27", "2026-03-01T01:00:00+02:00", "999999999999d"].map(read)).toEqual([
    START - 7 * DAY,
    START - 1.5 * HOUR,
    START - 2 * DAY,
    START - HOUR,
    0,
  ]);
  for (const text of ["", "7", "-7d", "0d", "last week", "2026-02-30", "1/2/2026", "2026-03-02"])
    expect(() => read(text), text).toThrow(/--since/);
});
