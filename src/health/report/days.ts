import { dayOf, type Ledger, RunResult } from "../../task/ledger.ts";

export type Counts = Record<RunResult, number>;
export type Day = { day: string; runs: Counts; dollars: number };
/** `idle` runs were sound, and started no agent. */
export type Runs = { total: number; idle: number; byResult: Counts };

function countsBy(count: (result: RunResult) => number): Counts {
  return Object.fromEntries(RunResult.options.map((result) => [result, count(result)])) as Counts;
}

/** The UTC days on which anything ran or was spent, in order. */
export function daysOf(ledger: Ledger, since: number, until: number): Day[] {
  const days = new Map<string, Day>();
  for (const day of [...Object.keys(ledger.olderRuns), ...Object.keys(ledger.spend)]) {
    if (day >= dayOf(since) && day <= dayOf(until)) days.set(day, open(day));
  }
  for (const { at, result } of ledger.runs.filter((run) => run.at >= since && run.at <= until)) {
    const day = days.get(dayOf(at)) ?? open(dayOf(at));
    day.runs[result]++;
    days.set(day.day, day);
  }
  return [...days.values()].sort((a, b) => a.day.localeCompare(b.day));

  function open(day: string): Day {
    const dollars = Object.values(ledger.spend[day] ?? {}).reduce((sum, each) => sum + each, 0);
    return { day, runs: countsBy((result) => ledger.olderRuns[day]?.[result] ?? 0), dollars };
  }
}

export function runsOf(days: readonly Day[]): Runs {
  const byResult = countsBy((result) => days.reduce((sum, day) => sum + day.runs[result], 0));
  const idle = byResult["nothing-eligible"] + byResult["cap-reached"] + byResult.paused + byResult.held;
  return { total: idle + byResult.worked + byResult.interrupted + byResult.fault, idle, byResult };
}
