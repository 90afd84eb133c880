import { RunResult } from "../../task/ledger.ts";
import { dollars, grouped, plural } from "../../task/words.ts";
import type { Runs } from "./days.ts";
import type { Figures } from "./figures.ts";
import type { ByReason, Pulls } from "./pulls.ts";
import { BECAME, listed, percent, STAGES, span } from "./words.ts";

/** Plain sentences, the bottleneck first. They hold nobody else's words, so they are safe anywhere. */
export function reportLines({ bottleneck, runs, pulls, seconds, dollars: spend }: Figures): string[] {
  const times = STAGES.flatMap(([stage, name]) => {
    const spread = seconds[stage];
    if (!spread) return [];
    return `${name}: median ${span(spread.median)}, 90th percentile ${span(spread.p90)}, over ${plural(spread.count, "task")}.`;
  });
  const each =
    spend.perMergedPull === null ? "nothing merged" : `${dollars(spend.perMergedPull)} per merged pull request`;
  return [
    bottleneck.sentence,
    ...(runs.total > 0 ? [runsLine(runs)] : []),
    pullsLine(pulls),
    ...times,
    `Spend: ${dollars(spend.total)}, ${each}.`,
  ];
}

function runsLine({ total, idle, byResult }: Runs): string {
  const parts = RunResult.options
    .filter((result) => byResult[result] > 0)
    .map((result) => `${grouped(byResult[result])} ${BECAME[result]}`);
  return `${plural(total, "run")}: ${listed(parts)}. ${percent(idle, total)} were idle and never started an agent.`;
}

function pullsLine({ merged, waiting, closed, parked, inProgress, parkedByReason, closedByReason }: Pulls): string {
  const parts = [
    `${merged} merged`,
    `${waiting} waiting for review`,
    `${closed} closed${reasons(closedByReason, "had been parked: ")}`,
    `${parked} parked${reasons(parkedByReason, "")}`,
    ...(inProgress > 0 ? [`${inProgress} in progress`] : []),
  ];
  return `Pull requests: ${listed(parts)}.`;
}

function reasons(counts: ByReason, lead: string): string {
  const parts = Object.entries(counts).map(([reason, count]) => `${count} ${reason}`);
  return parts.length > 0 ? ` (${lead}${parts.join(", ")})` : "";
}
