import { FLOW } from "../languages.ts";
import { find } from "../syntax/spell.ts";
import { lineage } from "./tree.ts";
import type { Outline, Skip, Step, Test } from "./types.ts";

const ALWAYS = /^[^(:]*(?::(?:true|1|!0|"[^"]*")|\((?:true|True|false|False|any\(\)).?\)?)?$/;

type Marker = Pick<Skip, "text" | "condition">;

/** Puts each skip marker on the test, suite or file that it governs. */
export function markSkips(file: Outline, aliases: Map<string, string>): void {
  const { language } = file;
  const isSoft = file.steps.some((step) => find(language.softSkips, step));
  for (const comment of file.comments) {
    const tag = language.skipComment?.exec(comment.text)?.[0];
    if (tag) file.root.skips.push({ line: comment.line, text: tag, condition: buildCondition(tag) });
  }
  for (const step of file.steps) {
    if (!step.isTestCode) continue;
    const marker = step.test.step === step ? skipOnHeading(step, aliases) : skipByCall(step, isSoft);
    if (marker) step.test.skips.push({ step, line: step.line, ...marker });
  }
}

/** Old and new spellings of one build constraint name the same tags. */
function buildCondition(tag: string): string {
  if (/\bignore\b/.test(tag)) return "";
  return (tag.replace(/^.*?build/, "").match(/!?\w+/g) ?? []).join();
}

function skipOnHeading(step: Step, aliases: Map<string, string>): Marker | undefined {
  const alias = aliases.get(/^[\w$]+/.exec(step.code)?.[0] ?? "") ?? "";
  const text = find(step.file.language.skipMark, step)?.[0] ?? /=.*\.skip\b.*/.exec(alias.slice(0, 200))?.[0];
  if (!text) return undefined;
  const isAlways = ALWAYS.test(text) && !/[?{,]|^skip$|^todo$/.test(text.replace(/".*"/, ""));
  return { text, condition: isAlways ? "" : text };
}

function skipByCall(step: Step, isSoft: boolean): Marker | undefined {
  if (!find(step.file.language.skipCall, step) || step.isDead || (isSoft && !thenLeaves(step))) return undefined;
  const conditions = conditionsOver(step);
  if (!conditions) return undefined;
  const holdsItsCondition = /^pytestmark.*skipif|ssum|importorskip/.test(step.text);
  return { text: step.text, condition: holdsItsCondition ? step.text : conditions.join() };
}

function thenLeaves(step: Step): boolean {
  return FLOW.leaves.test(step.code) || FLOW.leaves.test(step.scope.steps.at(-1)?.code ?? "");
}

/** Undefined within a helper, which skips only the tests that call it. */
function conditionsOver(step: Step): string[] | undefined {
  const conditions: string[] = [];
  for (let { owner } = step.scope; owner && owner !== step.test.step; owner = owner.scope.owner) {
    if (owner.role === "function") return undefined;
    if (owner.role === "condition" && !FLOW.always.test(owner.code)) conditions.push(owner.text);
  }
  return conditions;
}

export function skipsOver(test: Test): Skip[] {
  return lineage(test).flatMap((each) => each.skips.slice(0, 20));
}

export function isAlwaysSkipped(test: Test): boolean {
  return skipsOver(test).some((skip) => skip.condition === "");
}
