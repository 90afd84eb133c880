import { describe, expect, test } from "vitest";
import { flagsAllowed, nextBatch, openingOf } from "../../src/plan/batches.ts";
import { termsOf, workOf } from "../../src/plan/terms.ts";
import type { GoalNotes } from "../../src/task/ledger.ts";
import type { Task } from "../../src/task/task.ts";
import { contractOf, DAY, ledgerOf, NOON, planFor, SHA, settled } from "./facts.ts";

const listing = (more: object = {}) => ({
  goal: { issues: undefined, task: "Mend each.", items: ["a", "b", "c"], batch: 2, pause: { flagged: 3 }, ...more },
});
const usual = contractOf(listing());

function batch(n: number, items: string[], merged: boolean, flagged: string[] = [], more: Partial<Task> = {}) {
  return settled(n, "ready", undefined, {
    batch: { work: workOf(usual.goals.backlog), items },
    flagged: flagged.map((item) => ({ item, reason: "Hard." })),
    closed: { at: n + 10, merged },
    ...more,
  });
}

function offered(tasks: Task[], notes: GoalNotes = {}, changes: object = {}) {
  const contract = contractOf(listing(changes));
  const goal = contract.goals.backlog;
  const ledger = ledgerOf({ tasks, goals: { backlog: notes } });
  const opening = openingOf(contract, "backlog", goal, ledger, NOON);
  return opening && nextBatch(opening, goal.items as string[], ledger, SHA, NOON)?.task.batch?.items;
}

describe("the next batch", () => {
  test.each<[string, Task[], GoalNotes, string[] | undefined]>([
    ["waits for the open one", [batch(1, ["a", "b"], false, [], { closed: undefined })], {}, undefined],
    ["leaves out what was declined", [batch(1, ["a", "b"], false)], {}, ["c"]],
    ["has declined items once asked", [batch(1, ["a", "b"], false)], { askedAt: 20 }, ["a", "b"]],
    ["leaves out what was declined after the asking", [batch(1, ["a", "b"], false)], { askedAt: 5 }, ["c"]],
    ["leaves out what was flagged", [batch(1, ["a", "b"], true, ["b"])], {}, ["c"]],
    ["has flagged items once asked", [batch(1, ["a", "b"], true, ["b"])], { askedAt: 20 }, ["b", "c"]],
    ["has an item that another batch presumed to flag", [batch(1, ["a", "b"], true, ["c"])], {}, ["c"]],
  ])("%s", (_, tasks, notes, items) => {
    expect(offered(tasks, notes)).toEqual(items);
  });

  test.each<[object, string[] | undefined]>([
    [{}, undefined],
    [{ scope: ["lib"] }, undefined],
    [{ verify: "npm run strict" }, ["a", "b"]],
    [{ every: "9d" }, undefined],
    [{ every: "7d" }, ["a", "c"]],
  ])("of a goal that was complete 8 days ago, changed by %j, is %j", (changes, items) => {
    const complete = { terms: termsOf(usual, usual.goals.backlog), at: NOON - 8 * DAY };
    expect(offered([batch(1, ["a", "b", "c"], true, ["b"])], { complete }, changes)).toEqual(items);
  });

  test("may flag what earlier ones left of pause.flagged, counted from the last pause", () => {
    const allowed = (...earlier: Task[]) =>
      flagsAllowed(ledgerOf({ tasks: earlier }), batch(9, ["c"], false), usual.goals.backlog);
    expect(allowed(batch(1, ["a"], true, ["a"]), batch(2, ["b"], false, ["b"]))).toBe(1);
    expect(allowed(batch(1, ["a"], true, ["a"], { overFlagged: true }), batch(2, ["b"], true, ["b"]))).toBe(2);
  });

  test("of a finished list is looked for even when the last one used up the money", () => {
    const ledger = ledgerOf({ tasks: [batch(1, ["a", "b", "c"], true)], spend: { "2027-01-01": { backlog: 5 } } });
    expect(planFor(listing({ budget: { "total-dollars": 5 } }), ledger).steps).toMatchObject([{ kind: "batch" }]);
  });
});

describe("a goal's state", () => {
  const parked = (n: number, more?: Partial<Task>) => settled(n, "parked", "verify-failed", more);
  const closed = { closed: { at: 9, merged: false } };

  test.each<[string, string, Task[], GoalNotes?]>([
    ["active", "two parked tasks", [parked(1), parked(2)]],
    ["paused", "three in a row", [parked(1), parked(2), parked(3)]],
    ["active", "three not in a row", [parked(1), parked(2), settled(3, "draft"), parked(4)]],
    ["active", "one of three closed", [parked(1, closed), parked(2), parked(3)]],
    ["active", "three and a resume", [parked(1), parked(2), parked(3)], { askedAt: 4 }],
    ["paused", "a command", [settled(1, "ready")], { paused: { by: "ann", task: "backlog-1" } }],
    ["active", "a command on a closed PR", [parked(1, closed)], { paused: { by: "ann", task: "backlog-1" } }],
  ])("is %s after %s", (state, _, tasks, notes = {}) => {
    expect(planFor({}, ledgerOf({ tasks, goals: { backlog: notes } })).goals).toMatchObject([{ state }]);
  });

  test.each([
    ["the day's budget, spent by another goal", { budget: { "daily-dollars": 7 } }, "active"],
    ["its own daily budget", { goal: { budget: { "daily-dollars": 2 } } }, "active"],
    ["its total", { goal: { budget: { "total-dollars": 2 } } }, "budget-limited"],
  ])("is budget-limited by %s", (_, terms, tomorrow) => {
    const ledger = ledgerOf({ spend: { "2027-01-04": { backlog: 2, other: 5 } } });
    const states = [NOON, NOON + DAY].map((now) => planFor(terms, ledger, {}, now).goals[0]?.state);
    expect(states).toEqual(["budget-limited", tomorrow]);
  });

  test.each([
    ["2027-01-04T21:59", false],
    ["2027-01-04T22:00", true],
    ["2027-01-09T05:59", true],
    ["2027-01-09T22:00", false],
    ["2027-01-04T01:00", false],
  ])("at %s in Tokyo, a weeknight window being open is %s", (time, open) => {
    const window = { hours: "22:00-06:00", days: "mon-fri", timezone: "Asia/Tokyo" };
    const { steps } = planFor({ ...listing(), window }, ledgerOf({}), {}, Date.parse(`${time}+09:00`));
    expect(steps.length > 0).toBe(open);
  });
});
