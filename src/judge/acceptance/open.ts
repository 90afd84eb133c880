import { isDeepStrictEqual } from "node:util";
import type { Contract, Goal } from "../../contract/schema.ts";
import type { Acceptance } from "../../task/evidence.ts";
import type { TaskRecord } from "../../task/record.ts";
import type { Sha } from "../../task/task.ts";

/**
 * Acceptance for a new head, before anything has run on it. The scripts of an earlier head stand, if the criteria are
 * the same, and so do their results on the same base.
 */
export function openAcceptance(
  contract: Contract,
  goal: Goal,
  base: Sha,
  { brief, judged }: TaskRecord,
): Acceptance | undefined {
  if (goal.issues === undefined) return undefined;
  const texts =
    brief.criteria.length === 0 && goal.criteria === "optional"
      ? [`The issue as a whole: ${brief.title}`]
      : brief.criteria;
  if (texts.length === 0) return { stage: "finished", criteria: [], dollars: 0, seconds: 0 };
  if (!contract.acceptance) return undefined;
  const earlier = judged?.evidence.acceptance;
  const earlierTexts = earlier?.criteria.map(({ text }) => text);
  if (!earlier || !isDeepStrictEqual(earlierTexts, texts))
    return { stage: "writing", criteria: texts.map((text) => ({ text })), dollars: 0, seconds: 0 };
  const criteria = earlier.criteria.map(({ head: _, ...criterion }) => ({
    ...criterion,
    base: criterion.base?.sha === base ? criterion.base : undefined,
  }));
  return { stage: isWritten(earlier) ? "running" : "writing", criteria, dollars: earlier.dollars, seconds: 0 };
}

/** Whether the verifier has had its turn. It gets none when acceptance is skipped or the app does not start. */
function isWritten({ stage, appFailure, criteria }: Acceptance): boolean {
  if (stage === "writing") return false;
  return criteria.some(({ script }) => script) || (stage !== "skipped" && !appFailure);
}
