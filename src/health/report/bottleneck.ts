import { grouped, plural } from "../../task/words.ts";
import type { Runs } from "./days.ts";
import type { Times } from "./times.ts";
import { BECAME, listed, span } from "./words.ts";

export type Limit = "faults" | "issues" | "review" | "paused" | "held" | "checks";
/** The greater limit first. There is none if nothing ran. */
export type Bottleneck = { limits: Limit[]; sentence: string };

/** A second cause is named too if it accounts for this share of the runs. */
const SECOND_SHARE = 0.25;

const WORDS: Record<Limit, { name: string; lift: string }> = {
  faults: { name: "faults", lift: "mending the faults" },
  issues: { name: "the supply of issues", lift: "more issues" },
  review: { name: "review", lift: "more review" },
  paused: { name: "a pause", lift: "resuming the paused goals" },
  held: { name: "what the loop is allowed", lift: "a wider window or a larger allowance" },
  checks: { name: "the time a task takes", lift: "faster checks" },
};

type Cause = { limit: Limit; runs: number; evidence: string };

/** A run drains the queue, so what stopped the most runs is what limits the loop. */
export function bottleneckOf({ total, byResult }: Runs, times: Times): Bottleneck {
  if (total === 0)
    return { limits: [], sentence: "No run is recorded in this period, so check that the schedule is firing." };
  const cause = (limit: Limit, result: keyof typeof BECAME): Cause => ({
    limit,
    runs: byResult[result],
    evidence: `${grouped(byResult[result])} ${BECAME[result]}`,
  });
  const stops = [
    cause("faults", "fault"),
    cause("issues", "nothing-eligible"),
    cause("review", "cap-reached"),
    cause("paused", "paused"),
    cause("held", "held"),
    cause("checks", "interrupted"),
  ].sort((a, b) => b.runs - a.runs);
  // Runs that worked were not stopped, so they decide only when they are most of the runs.
  const causes =
    byResult.worked > total / 2
      ? [slowestStage(cause("checks", "worked"), times)]
      : stops.slice(0, 2).filter(({ runs }, at) => at === 0 || runs >= total * SECOND_SHARE);
  const limits = causes.map(({ limit }) => limit);
  const names = listed(limits.map((limit) => WORDS[limit].name));
  const aside = limits.includes("checks") ? "" : ", not the schedule";
  const evidence = listed(causes.map((each) => each.evidence));
  const lifts = listed(limits.map((limit) => WORDS[limit].lift));
  return {
    limits,
    sentence: `The limit is ${names}${aside}: of ${plural(total, "run")}, ${evidence}, so ${lifts} would lift it.`,
  };
}

function slowestStage(worked: Cause, { attempt, acceptance, review }: Times): Cause {
  const machine = (attempt?.median ?? 0) + (acceptance?.median ?? 0);
  if (!review || review.median <= machine) return worked;
  const evidence = `${worked.evidence}, but ${span(machine)} of work typically waits ${span(review.median)} for a person`;
  return { ...worked, limit: "review", evidence };
}
