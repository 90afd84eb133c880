import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { diagnose, type Facts } from "../../src/health/watch/diagnose.ts";
import { nextSlot } from "../../src/health/watch/schedule.ts";
import { findLoops } from "../../src/health/watch/workflows.ts";
import { ROOT } from "../rig/product.ts";
import { DAY, HOUR, judged, ledgerWith, runAt } from "./report-ledgers.ts";

const time = (text: string) => Date.parse(`2026-${text}Z`);

test.each([
  ["a zone in winter", "17 0-6 * * 1-5", "Europe/London", "01-09T07:00", "01-12T00:17"],
  ["a zone whose Monday starts on Sunday", "17 0-6 * * 1-5", "Europe/London", "07-10T07:00", "07-12T23:17"],
  ["either day field: the weekday", "0 4 15 * MON", "UTC", "01-01T00:00", "01-05T04:00"],
  ["either day field: the date", "0 4 15 * MON", "UTC", "01-13T00:00", "01-15T04:00"],
  ["a stepped star and a weekday", "0 4 */2 * 1", "UTC", "01-06T00:00", "01-19T04:00"],
  ["a step from a number", "20/15  * * * *", "UTC", "01-01T00:21", "01-01T00:35"],
  ["the day after clocks go back", "30 5 * * *", "America/New_York", "10-31T10:00", "11-01T10:30"],
])("the next slot, with %s", (_, cron, timezone, after, expected) => {
  expect(nextSlot([{ cron, timezone }], time(after))).toBe(time(expected));
});

test("a slot in the hour that the clocks skip is still due that morning, and no earlier than GitHub's 3:00", () => {
  const slot = nextSlot([{ cron: "30 2 * * *", timezone: "America/New_York" }], time("03-08T00:00"));
  expect([time("03-08T07:00"), time("03-08T07:30")]).toContain(slot);
});

function loopsOf(timezone: string, ...crons: string[]) {
  return [{ path: "loop.yml", schedules: crons.map((cron) => ({ cron, timezone })) }];
}

function problems(now: number, facts: Partial<Facts>) {
  const usual = { loops: loopsOf("Europe/London", "17 0-6 * * 1-5"), unreadable: [], ledger: ledgerWith({}) };
  return diagnose({ ...usual, addedAt: undefined, isAlerting: false, now, ...facts }).problems;
}

const ran = (at: number) => ({ ledger: ledgerWith({ runs: [runAt(at)] }) });

describe("silence", () => {
  test.each([
    ["over a weekend", "01-09T06:17", "01-12T12:17"],
    ["over a weekend when Friday's later slots were dropped", "01-09T00:17", "01-12T12:17"],
    ["over the weekend on which the clocks go forward", "03-27T06:17", "03-30T11:17"],
    ["over the weekend on which they go back", "10-23T05:17", "10-26T12:17"],
    ["midweek", "01-06T06:17", "01-07T12:17"],
  ])("%s is allowed until twelve hours after the next night's first slot", (_, last, deadline) => {
    expect(problems(time(deadline), ran(time(last)))).toEqual([]);
    expect(problems(time(deadline) + 1, ran(time(last)))).toMatchObject([{ what: expect.stringContaining("was due") }]);
  });

  test("a year in which one slot a night fires, late by up to eleven hours, raises nothing", () => {
    const schedules = loopsOf("Europe/London", "17 0 * * 1-5")[0].schedules;
    let last = time("01-01T00:17");
    for (let night = 0, slot = last; night < 260; night++) {
      slot = nextSlot(schedules, slot) ?? Number.NaN;
      const next = slot + ((night * 5) % 12) * HOUR;
      expect(problems(next, ran(last))).toEqual([]);
      last = next;
    }
  });

  test("the earliest of several crons is the one that is due", () => {
    const loops = loopsOf("UTC", "0 3 1 * *", "0 3 * * 3");
    expect(problems(time("01-08T00:00"), { loops, ...ran(time("01-01T03:00")) })[0].what).toMatch(
      /due at 2026-01-07 03:00/,
    );
  });

  test("a live lease is a run, but a dead one and a record from the future are not", () => {
    const now = time("01-08T13:00");
    const holding = (until: number) => {
      const lease = { run: "", machine: "", pid: 1, until, reserved: 0 };
      return ledgerWith({ runs: [runAt(now - 7 * DAY), runAt(now + 99 * DAY)], tasks: [judged(1, 0, { lease })] });
    };
    expect([now + 1, now - 1].map((until) => problems(now, { ledger: holding(until) }).length)).toEqual([0, 1]);
  });

  test("a new loop has until its first slot and the grace, and then only a run ends the alert", () => {
    const addedAt = time("01-09T15:00");
    expect(problems(time("01-12T12:00"), { addedAt })).toEqual([]);
    expect(problems(time("01-12T13:00"), { addedAt })[0].what).toMatch(/due at 2026-01-12 00:17.*No run has been/);
    expect(problems(addedAt, { addedAt, isAlerting: true })).toHaveLength(1);
  });
});

test.each([
  ["UTC", "0 0 30 2 *", /no schedule that will fire/],
  ["UTC", "61 0 * * *", /schedule cannot be read/],
  ["UTC", "@daily", /schedule cannot be read/],
  ["Europe/Lundun", "0 0 * * *", /schedule cannot be read/],
])("a schedule of %s %s is a problem, in the same words at every watch", (timezone, cron, what) => {
  const [first, second] = [DAY, 2 * DAY].map((now) => problems(now, { loops: loopsOf(timezone, cron), ...ran(now) }));
  expect(first.map((each) => each.what)).toEqual([expect.stringMatching(what)]);
  expect(second).toEqual(first);
});

test("one fault is let pass; two in a row, or one that stands for twelve hours, is not", () => {
  const now = time("01-07T07:00");
  const details = (results: ("fault" | "worked")[], since?: number) => {
    const runs = results.map((result, at) => runAt(now - HOUR + at, result, "the run's words"));
    const faults = since ? [{ step: "key", since, message: "the key" }] : [];
    return problems(now, { ledger: ledgerWith({ runs, faults }) }).map(({ detail }) => detail);
  };
  expect(details(["fault", "worked", "fault"], now - HOUR)).toEqual([]);
  expect(details(["worked", "fault", "fault"])).toEqual(["the run's words"]);
  expect(details(["fault", "fault"], now - HOUR)).toEqual(["the key"]);
  expect(details(["worked", "worked"], now - 13 * HOUR)).toEqual(["the key"]);
});

describe("finding the loop", () => {
  const on = 'on: { schedule: [{ cron: "0 1 * * *" }] }';
  const using = (step: string) => `${on}\njobs: { a: { steps: [{ run: make }, { ${step} }] } }`;
  function found(files: Record<string, string>, action?: string) {
    const all = Object.entries(files).map(([path, text]) => ({ path, text }));
    return findLoops(all, { action, workflow: "watch" });
  }

  test.each([
    ["uses: Anyone/NightLoop@v1", true],
    ["uses: a/nightloop@v1, with: { mode: Run, minutes: 5 }", true],
    ['uses: a/nightloop@v1, with: { mode: "${{ inputs.mode }}" }', true],
    ["uses: a/renamed@0123abc", true],
    ["uses: ./", true],
    ["uses: a/nightloop@v1, with: { mode: plan }", false],
    ["uses: a/nightloop@v1, with: { mode: watch }", false],
    ["uses: a/not-nightloop@v1", false],
  ])("%s: %s", (step, isLoop) => {
    const { loops } = found({ loop: using(step), watch: using("uses: ./, with: { mode: watch }") }, "A/renamed");
    expect(loops).toEqual(isLoop ? [{ path: "loop", schedules: [{ cron: "0 1 * * *", timezone: "UTC" }] }] : []);
  });

  test("follows a call to another workflow here, even one that calls back", () => {
    const { loops } = found({
      caller: `${on}\njobs: { a: { uses: ./called } }`,
      called: "on: workflow_call\njobs: { a: { uses: ./caller }, b: { steps: [{ uses: a/nightloop@v1 }] } }",
    });
    expect(loops.map(({ path, schedules }) => [path, schedules.length])).toEqual([
      ["caller", 1],
      ["called", 0],
    ]);
  });

  test("names a broken workflow only if it may be the loop's", () => {
    expect(found({ a: "uses: [a/nightloop", b: "{{", c: "" })).toEqual({ loops: [], unreadable: ["a"] });
  });
});

test("the watchdog holds none of the code that runs an agent", async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/run/watch.ts"],
    ...{ bundle: true, packages: "external", platform: "node", format: "esm", write: false, metafile: true },
  });
  expect(Object.keys(metafile.inputs).filter((path) => /^src\/(sandbox|proxy|agents|workspace)\//.test(path))).toEqual(
    [],
  );
});
