import type { RunResult } from "../task/ledger.ts";
import { plural } from "../task/words.ts";
import type { Plan } from "./plan.ts";

/** Why a plan with no steps has none. A limit counts only when it keeps real work waiting. */
export function idleResultOf({ holds }: Plan): RunResult {
  if (holds.length === 0) return "nothing-eligible";
  if (holds.some(({ kind }) => kind === "cap")) return "cap-reached";
  return holds.some(({ kind }) => kind === "paused") ? "paused" : "held";
}

export function whyIdle({ holds, skipped }: Plan): string {
  if (holds.length > 0) return holds.map((hold) => hold.why).join(" ");
  return skipped.length > 0
    ? `Nothing is eligible: ${plural(skipped.length, "labelled issue")} skipped.`
    : "Nothing is eligible: no goal has work waiting.";
}
