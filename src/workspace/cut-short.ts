import { Fault } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import type { Turn } from "./turn.ts";

/** What to throw when a turn ended through no fault of the task. `isDailyLimit`: its dollars were the day's last. */
export function cutShort({ trouble, report }: Turn, signal: AbortSignal, isDailyLimit: boolean): Error | undefined {
  // An agent that had already reported lost nothing but its parting words.
  if (report.kind === "read") return undefined;
  if (signal.aborted) return signal.reason;
  switch (trouble?.kind) {
    case "misconfigured":
      return new Fault(trouble.detail, { remedy: trouble.remedy });
    case "usage-limit":
      return new Interruption(`The provider's usage limit was reached: ${trouble.detail}`, { until: trouble.resetsAt });
    case "outage":
      return new Interruption(`The provider is not answering: ${trouble.detail}`, {});
    case "budget":
      return isDailyLimit ? new Interruption("Today's budget is used.") : undefined;
    default:
      return undefined;
  }
}
