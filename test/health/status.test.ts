import { expect, test } from "vitest";
import { orphansOf } from "../../src/health/faults.ts";
import { noticesDue } from "../../src/health/notices.ts";
import { litterOf, rollUp } from "../../src/health/roll-up.ts";
import { saysTheSame, statusBody } from "../../src/health/status.ts";
import type { Ledger } from "../../src/task/ledger.ts";
import type { Snapshot } from "../../src/task/snapshot.ts";
import { DAY, HOUR, judged, ledgerWith, runAt } from "./report-ledgers.ts";

const now = Date.parse("2026-03-10T12:00Z");

test("the status issue fits a vast backlog, and says how much it leaves out", () => {
  const bodyFor = (count: number, why: (issue: number) => string) => {
    const skipped = Array.from({ length: count }, (_, at) => ({ issue: at + 1, why: why(at) }));
    const outlook = { goals: [], holds: [], next: [], skipped, dailyDollars: 50 };
    return statusBody({ ledger: ledgerWith({}), outlook, hasHeartbeat: true, now });
  };
  expect(bodyFor(3000, () => "It is assigned.")).toContain("#2999, #3000: It is assigned.");
  const vast = bodyFor(20_000, (at) => `It is blocked by #${at}.`);
  expect(vast.length).toBeLessThan(65_536);
  expect(vast).toMatch(/…and \d+ more/);
});

test("one more idle run is no change to the status issue, and a new day is", () => {
  const at = (moment: number, runs: number) => {
    const ledger = ledgerWith({ runs: Array(runs).fill(runAt(moment)) });
    return statusBody({ ledger, outlook: undefined, hasHeartbeat: true, now: moment });
  };
  expect([at(now + HOUR, 2), at(now + DAY, 2)].map((body) => saysTheSame(at(now, 1), body))).toEqual([true, false]);
});

test("a reminder is due once for a standstill, counted from the last thing that moved", () => {
  const snapshot = { issues: [], status: { number: 1, comments: [] } } as unknown as Snapshot;
  const due = (ledger: Partial<Ledger>, kind = "cap", at = now) =>
    noticesDue({ ledger: ledgerWith(ledger), snapshot, skipped: [], holds: [{ kind, why: "" }], now: at });
  const still = { tasks: [judged(2, now - 5 * DAY)], runs: [runAt(now - 5 * DAY, "worked")] };
  const [{ id }] = due(still);
  expect(due({ ...still, told: [id] }, "cap", now + 50 * DAY)).toEqual([]);
  expect(due(still, "window")).toEqual([]);
  const merged = judged(3, now - 6 * DAY, { closed: { at: now - HOUR, merged: true } });
  expect(due({ ...still, tasks: [...still.tasks, merged] })).toEqual([]);
  expect(due({ ...still, runs: [...still.runs, runAt(now - HOUR)] })).toEqual([]);
  expect(due({ runs: [runAt(now - 2 * DAY, "paused")] }, "paused")).toHaveLength(1);
});

test("a fault is an orphan only when its step will not come again", () => {
  const tasks = [judged(1, now), judged(2, now, { published: false })];
  const faults = ["run", "key", "preflight", "goal key", "task-1", "task-2", "gone"].map((step) => ({
    step,
    since: now,
    message: "",
  }));
  expect(orphansOf(ledgerWith({ tasks, faults }))).toEqual(["preflight", "goal key", "task-1", "gone"]);
});

test("a fault on work that a person has paused is an orphan", () => {
  const tasks = [judged(1, now, { progress: { at: "attempting", base: "a".repeat(40) } })];
  const faults = [{ step: "task-1", since: now, message: "" }];
  expect(orphansOf(ledgerWith({ tasks, faults }))).toEqual([]);
  expect(orphansOf(ledgerWith({ tasks, faults, goals: { backlog: { paused: { by: "maintainer" } } } }))).toEqual([
    "task-1",
  ]);
});

test("the ref of a task that was rebuilt from its PR expires too, and only once", () => {
  const closed = { at: now - 91 * DAY, merged: true };
  const rolled = rollUp(ledgerWith({ tasks: [judged(1, 0, { closed, heardUntil: now - 80 * DAY })] }), now);
  expect(litterOf(rolled)).toEqual(["task-1"]);
  expect(litterOf(rollUp({ ...rolled, litter: [] }, now + DAY))).toEqual([]);
});
