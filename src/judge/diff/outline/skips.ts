import { FLOW } from "../languages.ts";
import { find } from "../syntax/spell.ts";
import type { Outline, Skip, Step, Test } from "./types.ts";

const ALWAYS = /^[^(:]*(?::(?:true|1|!0|"[^"]*")|\((?:true|True|false|False|any\(\)).?\)?)?$/;

/** Puts each skip marker on the test, suite or file that it governs. */
export function markSkips(file: Outline, aliases: Map<string, string>): void {
  const { language } = file;
  const isSoft = file.steps.some((step) => find(language.softSkips, step));
  for (const comment of file.comments) {
    const tag = language.skipComment?.exec(comment.text)?.[0];
    // Old and new spellings of one build constraint name the same tags.
    const condition = /\bignore\b/.test(tag ?? "") ? "" : (tag?.replace(/^.*?build/, "").match(/!?\w+/g) ?? []).join();
    if (tag) file.root.skips.push({ line: comment.line, text: tag, condition });
  }
  for (const step of file.steps) {
    if (!step.isTestCode) continue;
    if (step.test.step === step) {
      const alias = aliases.get(/^[\w$]+/.exec(step.code)?.[0] ?? "") ?? "";
      const mark = find(language.skipMark, step)?.[0] ?? /=.*\.skip\b.*/.exec(alias.slice(0, 200))?.[0];
      if (mark) add(step, mark, ALWAYS.test(mark) && !/[?{,]|^skip$|^todo$/.test(mark.replace(/".*"/, "")) ? "" : mark);
    } else if (find(language.skipCall, step) && !step.isDead && (!isSoft || thenLeaves(step))) {
      const conditions = conditionsOver(step);
      if (conditions)
        add(step, step.text, /^pytestmark.*skipif|ssum|importorskip/.test(step.text) ? step.text : conditions.join());
    }
  }
}

function add(step: Step, text: string, condition: string): void {
  step.test.skips.push({ step, line: step.line, text, condition });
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

/** The test, then each suite around it, then its file. */
export function lineage(test: Test): Test[] {
  return test.parent ? [test, ...lineage(test.parent)] : [test];
}

export function skipsOver(test: Test): Skip[] {
  return lineage(test).flatMap((each) => each.skips.slice(0, 20));
}
