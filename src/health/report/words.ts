import type { RunResult } from "../../task/ledger.ts";
import type { Times } from "./times.ts";

/** Each reads on from a count of runs. */
export const BECAME: Record<RunResult, string> = {
  "nothing-eligible": "found nothing eligible",
  "cap-reached": "met the review cap",
  paused: "met a paused goal",
  held: "met the window, a budget or a usage limit",
  worked: "worked",
  interrupted: "stopped short",
  fault: "hit a fault",
};

export const STAGES: [keyof Times, string][] = [
  ["attempt", "Attempt"],
  ["acceptance", "Acceptance"],
  ["review", "Waiting for review"],
];

export function span(seconds: number): string {
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  if (seconds < 3570) return `${Math.round(seconds / 60)} min`;
  const tenths = (value: number): number => Math.round(value * 10) / 10;
  return seconds < 48 * 3600 ? `${tenths(seconds / 3600)} h` : `${tenths(seconds / 86_400)} days`;
}

export function percent(part: number, whole: number): string {
  return `${whole === 0 ? 0 : Math.round((100 * part) / whole)}%`;
}

/** Not Intl.ListFormat, whose locale data an idle run would have to load. */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}
