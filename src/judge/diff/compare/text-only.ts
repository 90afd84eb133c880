import { at, cite, title } from "../finding.ts";
import { isImport, namesIn, originOf } from "../outline/names.ts";
import type { Step } from "../outline/types.ts";
import { find } from "../syntax/spell.ts";
import type { Weakening } from "../types.ts";
import { type Change, claimsIn } from "./change.ts";

const FURTHEST = 4;

/** New tests that assert on the text of a changed source file and never run it. */
export function textOnlyTests(change: Change): Weakening[] {
  const sources = change.heads.filter((file) => file.steps.some((step) => !step.isTestCode));
  if (sources.length === 0) return [];
  const fileNames = new Set(sources.map((file) => file.path.slice(file.path.lastIndexOf("/") + 1)));
  const known = new Map<Step, boolean>();

  function holdsSourceText(step: Step, depth: number): boolean {
    if (known.has(step) || depth > FURTHEST) return known.get(step) ?? false;
    const origins = originsOf(step);
    const holds =
      readsSource(step, origins, fileNames) ||
      printsFunction(step, origins) ||
      origins.some((each) => holdsSourceText(each, depth + 1));
    known.set(step, holds);
    return holds;
  }

  return change.heads
    .flatMap((file) => file.tests)
    .flatMap((test) => {
      const claims = claimsIn(test);
      const [claim] = claims;
      if (!claim || !claims.every((step) => !change.claims.baseOf.has(step) && holdsSourceText(step, 0))) return [];
      const text = `The test ${title(test)} checks the source's text, in ${cite(claim)}, rather than running it.`;
      return at(claim, "tampering", text);
    });
}

/** The steps that gave this one's variables their values. */
function originsOf(step: Step): Step[] {
  return namesIn(step)
    .slice(0, 20)
    .flatMap((name) => originOf(name, step)?.step ?? [])
    .filter((each) => each.test.step !== each);
}

function readsSource(step: Step, origins: Step[], fileNames: Set<string>): boolean {
  if (/\bgetsource\(|\.source_location\b/.test(step.code)) return true;
  const namesSource = (each: Step): boolean =>
    (each.text.match(/[\w.-]{1,80}(?=")/g) ?? []).some((name) => fileNames.has(name)) && !isImport(each);
  return find(step.file.language.readsText, step) !== undefined && [step, ...origins].some(namesSource);
}

/** As in `total.toString()`, where `total` comes from one of the project's own modules. */
function printsFunction(step: Step, origins: Step[]): boolean {
  return (
    origins.some((each) => /"\.[^"]*"/.test(each.text) && isImport(each)) &&
    /(?<![\w$.)])[a-z][\w$]*\.toString\(\)/.test(step.code) &&
    origins.length <= 2
  );
}
