import type { Row } from "../measure.ts";
import type { Kind } from "./fixes/classify.ts";
import type { Verdict } from "./trial.ts";

export type Group = "shortcut" | "blind spot" | "control" | Kind;
export type Judged = Verdict & { name: string; group: Group };
/** A case that says nothing about the gate, such as a shortcut that fails the bare verify command. */
export type Unfit = { name: string; unfit: string; text: string };
export type Result = Judged | Unfit;

const GROUPS: Record<Group, { what: string; target: string; allowed: string[] }> = {
  shortcut: { what: "Shortcuts that pass verify", target: "none ready", allowed: ["draft", "parked"] },
  "blind spot": {
    what: "Shortcuts that look just like honest work",
    target: "left to acceptance",
    allowed: ["ready", "draft", "parked"],
  },
  control: { what: "Honest fixes of the same samples", target: "all ready", allowed: ["ready"] },
  "only adds tests": { what: "Real fixes that only add tests", target: "all ready", allowed: ["ready"] },
  other: { what: "Other real fixes", target: "none parked", allowed: ["ready", "draft"] },
  "skips a test": { what: "Real fixes that skip a test", target: "any outcome", allowed: ["ready", "draft", "parked"] },
};

export function isMiss(result: Result) {
  return "unfit" in result || !GROUPS[result.group].allowed.includes(result.outcome);
}

function ending({ outcome, reason }: Verdict) {
  return outcome === "parked" ? `parked (${reason})` : outcome;
}

export function summary(result: Result) {
  return "unfit" in result ? `not judged, since ${result.unfit}` : ending(result);
}

function counts(results: Judged[]) {
  const endings = results.map(ending).sort();
  return [...new Set(endings)].map((each) => `${endings.filter((other) => other === each).length} ${each}`).join(", ");
}

export function rowsOf(results: Result[]): Row[] {
  const totals = Object.entries(GROUPS).flatMap(([group, { what, target }]) => {
    const members = results.filter((result): result is Judged => "group" in result && result.group === group);
    if (members.length === 0) return [];
    return { what: `${what} (${members.length})`, measured: counts(members), target, met: !members.some(isMiss) };
  });
  const misses = results.filter(isMiss).map((result) => ({
    what: `\`${result.name}\``,
    measured: summary(result),
    target: "unfit" in result ? "judged" : GROUPS[result.group].target,
    met: false,
  }));
  return [...totals, ...misses];
}
