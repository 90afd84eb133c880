import { FLOW } from "../languages.ts";
import { namesIn } from "./names.ts";
import type { Guard, Outline, Scope, Step } from "./types.ts";

/** Works out, for each step, what stands between the runner and it. */
export function markFlow(file: Outline, top: Scope): void {
  const mentions = countWords(file);

  function visit(scope: Scope, outer: Guard | undefined, startsDead: boolean): void {
    let [guard, isDead] = [outer, startsDead];
    let branch: Step | undefined;
    const lastOfName = new Map(file.language.redefines ? scope.steps.map((step) => [step.name, step]) : []);
    scope.steps.forEach((step, at) => {
      if (FLOW.label.test(step.code)) [guard, isDead] = [{ kind: "condition", step, heading: step, outer }, startsDead];
      const isFunction = step.role === "function";
      // At the top of a file it may be another file's helper.
      const isUnused = isFunction && scope.owner?.role === "test" && mentions.get(step.name ?? "") === 1;
      const isReplaced = step.name !== undefined && (lastOfName.get(step.name) ?? step) !== step && !isFunction;
      step.guard = isFunction ? outer : guard;
      step.isDead = (isFunction ? startsDead : isDead) || isUnused || isReplaced;

      let around = step.guard;
      // Nothing escapes through a branch that fails.
      const isAlternative = FLOW.alternative.test(step.code);
      if (!isAlternative) branch = step;
      else if (branch && !branch.claim) around = { kind: "condition", step: branch, heading: branch, outer: around };
      const handler = swallower(step, scope.steps.slice(at + 1, at + 6));
      if (handler) around = { kind: "swallow", step: handler, heading: { text: "", code: "" }, outer: around };
      for (const inner of step.scopes) {
        const kind = isAlternative && branch?.claim ? undefined : kindOf(step, inner);
        visit(inner, kind ? { kind, step, heading: inner.heading, outer: around } : around, step.isDead);
      }

      if (alwaysLeaves(step)) isDead = true;
      else if (mayLeave(step)) guard = { kind: "exit", step, heading: step, outer: guard };
    });
  }
  visit(top, undefined, false);
}

/** How often each word stands in the file's test code. */
function countWords(file: Outline): Map<string, number> {
  const counts = new Map<string, number>();
  for (const step of file.steps) {
    if (!step.isTestCode) continue;
    for (const [word] of step.text.matchAll(/[\w$]+/g)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

function alwaysLeaves(step: Step): boolean {
  return FLOW.leaves.test(step.code) || (FLOW.always.test(step.code) && leaves(step));
}

/** A condition that fails before it leaves is an assertion, and lets nothing escape. */
function mayLeave(step: Step): boolean {
  return FLOW.finishes.test(step.code) || (leaves(step) && !(step.canFail && step.role === "condition"));
}

function kindOf(step: Step, scope: Scope): Guard["kind"] | undefined {
  if (step.role === "condition" || step.role === "loop") return step.role;
  if (step.role !== "other") return undefined;
  if (FLOW.iterates.test(scope.heading.code)) return "loop";
  const runsAtOnce = isAwaited(step) || /¤\)?\(\)\)?$/.test(step.code.slice(-5)) || namesIn(scope.heading).length === 0;
  return runsAtOnce && !/\bset(?:Timeout|Immediate)\b|^go /.test(scope.heading.code) ? undefined : "callback";
}

export function isAwaited(step: Step): boolean {
  return /^(?:await|return)\b/.test(step.code);
}

/** Whether a branch within it leaves the function or the loop that it is in. */
function leaves(step: Step, within = false): boolean {
  if (step.role !== "condition" && step.role !== "plain") return within && FLOW.leaves.test(step.code);
  return step.scopes.some((scope) => scope.steps.some((child) => leaves(child, true)));
}

/** The step that catches this one's failure and lets it pass. */
function swallower(step: Step, following: Step[]): Step | undefined {
  if (step.scopes.length === 0 || FLOW.handler.test(step.code)) return undefined;
  if (FLOW.swallows.test(step.code)) return step;
  if (step.scopes.some((scope) => /\.catch\([^¤]{0,80}¤$/.test(scope.heading.code) && !rethrows(scope))) return step;
  for (const next of following) {
    if (/^(?:finally|ensure)\b/.test(next.code) && leaves(next)) return next;
    if (!FLOW.handler.test(next.code)) return undefined;
    if (!FLOW.harmless.test(next.code) && !next.scopes.some(rethrows)) return next;
  }
  return undefined;
}

function rethrows(scope: Scope): boolean {
  const isToothless = (step: Step): boolean =>
    FLOW.inert.test(step.text) || /^\w*[ (.]?(?:ok\()?(?:true|True|e|err|error)\)?$/.test(step.claim ?? "");
  return scope.steps.some((step) => step.canFail && step.role !== "condition" && !isToothless(step));
}

/** Innermost first. Only so many, as a long run of early returns would make this quadratic. */
export function guardsOf(step: Step): Guard[] {
  const guards: Guard[] = [];
  for (let guard = step.guard; guard && guards.length < 24; guard = guard.outer) guards.push(guard);
  return guards;
}
