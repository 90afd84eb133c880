import type { Language } from "../language.ts";
import { FLOW } from "../languages.ts";
import { find, items, type Spelt, slice } from "../syntax/spell.ts";
import { childrenOf } from "./tree.ts";
import type { Outline, Step } from "./types.ts";

const WAITS = /^(?:(?:await|return|void)\b ?)+/;
/** By its name, or by taking the test's handle, a call to a helper that is defined elsewhere. */
const HELPER = /^(?:\w+\.)?_?(?:check|verify|ensure|must|expect|assert)\w*\(|^[\w.]+\((?:t|st|assert)[,)]/;

/** Finds the steps that assert. A call to one of the file's own asserting functions is one of them. */
export function markClaims(file: Outline): void {
  const steps = file.steps.filter((step) => step.isTestCode).reverse();
  const helpers = new Set<string>();
  // The later rounds find the calls of helpers, and of helpers that call those.
  for (let round = 0, known = -1; round < 3 && known < helpers.size; round++) {
    known = helpers.size;
    for (const step of steps) {
      const children = childrenOf(step);
      step.claim = claimOf(step, children, helpers);
      step.canFail = step.claim !== undefined || fails(step) || children.some((child) => child.canFail);
      const asserts = step.role === "function" && children.some((child) => child.canFail && !throws(child));
      if (asserts && step.name) helpers.add(step.name);
    }
  }
}

function claimOf(step: Step, children: Step[], helpers: Set<string>): string | undefined {
  const { language } = step.file;
  // In `if got != want { t.Error(…) }` the condition is the assertion.
  if (step.role === "condition") return children.some(fails) && !FLOW.handler.test(step.code) ? step.text : undefined;
  if (fails(step)) return step.scope.owner?.role === "condition" || throws(step) ? undefined : "fail";
  // A test with no body of its own hands its arguments to a macro.
  if (step.role === "test") return step.blocks.length === 0 ? step.text.split(`${step.name},`)[1] : undefined;
  if ((step.role !== "other" && step.role !== "plain") || find(language.plan, step)) return undefined;

  const bare = slice(step, WAITS.exec(step.code)?.[0].length ?? 0);
  const callee = /^(?:self\.|this\.)?([\w$]+)[( ]/.exec(bare.code)?.[1] ?? "";
  const isHelper = helpers.has(callee) || (HELPER.test(bare.code) && !/^\w+\.(?:Helper|Cleanup)/.test(bare.code));
  if (!isHelper && (!find(language.assertion, bare) || find(language.imports, step))) return undefined;
  const text = (language.synonyms ?? []).reduce((so, [from, to]) => so.replace(from, to), unlabelled(bare, language));
  return [plain(text), ...children.filter((child) => !child.canFail).map(whole)].join(";");
}

export function fails(step: Step): boolean {
  return step.file.language.fails.test(step.code);
}

/** A bare throw is more often a stub's behaviour than a verdict. */
function throws(step: Step): boolean {
  return (
    /^(?:return )?(?:throw|raise|panic|reject|done|return Err)\b/.test(step.code) && step.scope.owner?.role !== "plain"
  );
}

function unlabelled(assertion: Spelt, language: Language): string {
  const spelt = /^\w+\["\w+"\]/.test(assertion.text) ? undoBrackets(assertion) : assertion;
  for (const [call, count] of language.messages) {
    const opening = call.exec(spelt.code)?.[0];
    if (opening === undefined) continue;
    const { list, end } = items(spelt, opening.length);
    const kept = list.filter(
      (item, at) => at < count || item.code.startsWith("{") || /^[A-Z]\w*$|^"\//.test(item.text),
    );
    return opening + kept.map((item) => item.text).join(",") + spelt.text.slice(end);
  }
  return spelt.text;
}

function undoBrackets(spelt: Spelt): Spelt {
  const end = spelt.text.indexOf("]") + 1;
  const call = spelt.text.slice(0, end).replace('["', ".").replace('"]', "");
  return { text: call + spelt.text.slice(end), code: call + spelt.code.slice(end) };
}

/** Drops what a rewrite of functions or object literals changes. */
export function plain(text: string): string {
  if (!/[¤:]/.test(text)) return text;
  return text
    .replace(/(?<![\w$])([\w$]{1,40}):\1(?=[,}])/g, "$1")
    .replace(/:?\([\w$,:{}[\] ]{0,120}\)¤/g, (all, at) =>
      /\b(?:if|while|switch)$/.test(text.slice(Math.max(0, at - 7), at)) ? all : "¤",
    )
    .replace(/(?<![\w$)\]])\(¤\)/g, "¤");
}

/** A step with everything inside it. */
export function whole(step: Step): string {
  const inside = step.scopes.map((scope) => `{${scope.steps.map(whole).join(";")}}`);
  return plain(step.text.replace(WAITS, "")) + inside.join("");
}
