import type { Ledger } from "../../task/ledger.ts";
import { type Bottleneck, bottleneckOf } from "./bottleneck.ts";
import { type Day, daysOf, type Runs, runsOf } from "./days.ts";
import { type Pulls, pullsOf } from "./pulls.ts";
import { type Times, timesOf } from "./times.ts";

/** What `report --json` prints. */
export type Figures = {
  since: string;
  until: string;
  bottleneck: Bottleneck;
  runs: Runs;
  pulls: Pulls;
  seconds: Times;
  /** All that was spent is charged to what was merged, failures included. */
  dollars: { total: number; perMergedPull: number | null; byGoal: { goal: string; dollars: number }[] };
  days: Day[];
  /** Those that stand now, whenever they began. */
  faults: { since: string; message: string }[];
};

/** Both ends count. Spend and rolled-up runs are kept by UTC day, so a day that the period touches counts whole. */
export function figuresOf(ledger: Ledger, since: number, until: number): Figures {
  const days = daysOf(ledger, since, until);
  const runs = runsOf(days);
  const pulls = pullsOf(ledger.tasks, since, until);
  const seconds = timesOf(ledger.tasks, since, until);
  const byGoal = new Map<string, number>();
  for (const [goal, spent] of days.flatMap(({ day }) => Object.entries(ledger.spend[day] ?? {})))
    byGoal.set(goal, (byGoal.get(goal) ?? 0) + spent);
  const total = days.reduce((sum, day) => sum + day.dollars, 0);
  return {
    since: new Date(since).toISOString(),
    until: new Date(until).toISOString(),
    bottleneck: bottleneckOf(runs, seconds),
    runs,
    pulls,
    seconds,
    dollars: {
      total,
      perMergedPull: pulls.merged > 0 ? total / pulls.merged : null,
      byGoal: [...byGoal].map(([goal, dollars]) => ({ goal, dollars })).sort((a, b) => b.dollars - a.dollars),
    },
    days,
    faults: ledger.faults.map((fault) => ({ since: new Date(fault.since).toISOString(), message: fault.message })),
  };
}
