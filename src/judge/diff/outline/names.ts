import { find, firstGroup, type Spelt } from "../syntax/spell.ts";
import type { Scope, Step } from "./types.ts";

/** Where a name got its value. A parameter or a loop's variable has the heading that binds it. */
export interface Origin {
  step: Step;
  heading?: Spelt;
}

const NAME = /(?<![\w$@])(?<!(?<!\.)\.)(?:self\.|this\.)?@?[A-Za-z_$][\w$]*(?![\w$])(?!:(?!:)|=(?!=))/g;
const KEYWORD = /^(?:return|await|new|if|for|in|of|as|from|import|type|is|not|and|or|func|range|true|false|self|_)$/;
const writers = new WeakMap<Scope, Map<string, Step[]>>();
const bound = new WeakMap<Scope, Set<string>>();

/** The variables that some code reads. */
export function namesIn({ code }: Spelt): string[] {
  return [...new Set(code.match(NAME))].filter((name) => !KEYWORD.test(name));
}

export function isImport(step: Step): boolean {
  return find(step.file.language.imports, step) !== undefined;
}

/** What a step assigns: whole variables, or the `member` of one. */
export function target(step: Step): { names: string[]; member: string } | undefined {
  const { imports, assigns } = step.file.language;
  if (step.role === "function" && step.name) return { names: [step.name], member: "" };
  if (step.role !== "other") return undefined;
  const imported = firstGroup(find(imports, step));
  const assigned = imported === undefined ? find(assigns, step) : undefined;
  const names = (imported ?? assigned?.[1])?.match(/(?:self\.|this\.)?[\w$@]+/g);
  return names ? { names, member: assigned?.[2] ?? "" } : undefined;
}

/** The assignment that a name holds when a step runs, as far as the order of the text shows. */
export function originOf(name: string, step: Step): Origin | undefined {
  let isDeferred = false;
  for (let scope: Scope | undefined = step.scope; scope; scope = scope.owner?.scope) {
    const candidates = writersIn(scope).get(name) ?? [];
    const before = countBefore(candidates, step.order);
    // Hooks run first, and functions see what is defined below them.
    const later = candidates[before] === step ? undefined : candidates[before];
    const writer = candidates[before - 1] ?? (isDeferred || later?.role === "function" ? later : undefined);
    if (writer) return { step: writer };
    if (!scope.owner) break;
    if (bindings(scope).has(name)) return { step: scope.owner, heading: scope.heading };
    isDeferred ||= !["condition", "loop", "plain"].includes(scope.owner.role);
  }
  return undefined;
}

/** Text from a step with each variable replaced by its value, so that renaming or extracting one changes nothing. */
export function inlined(text: string, step: Step): string {
  const values = new Map<string, string>();
  for (const name of namesIn(step).slice(0, 20)) {
    const origin = originOf(name, step);
    if (!origin || origin.heading || origin.step.text.length > 2000 || origin.step.blocks.length > 0) continue;
    const value = /^[\w$@ ]+:?=(?!require\()(.*)/s.exec(origin.step.text)?.[1];
    if (value) values.set(name, value);
  }
  return values.size === 0 ? text : text.replace(/"[^"]*"|\.?[\w$@]+/g, (word) => values.get(word) ?? word);
}

function bindings(scope: Scope): Set<string> {
  const known = bound.get(scope);
  if (known) return known;
  const names = new Set(firstGroup(find(scope.owner?.file.language.binds, scope.heading))?.match(/[\w$]+/g));
  bound.set(scope, names);
  return names;
}

function writersIn(scope: Scope): Map<string, Step[]> {
  const known = writers.get(scope);
  if (known) return known;
  const byName = new Map<string, Step[]>();
  const collect = (step: Step, isNested: boolean): void => {
    const written = isNested && step.declares ? undefined : target(step);
    for (const name of written?.member === "" ? written.names : []) {
      const steps = byName.get(name);
      if (steps) steps.push(step);
      else byName.set(name, [step]);
    }
    const isTeardown = /^(?:\w+\.)?after/.test(step.code);
    if (!["hook", "condition", "plain"].includes(step.role) || isTeardown) return;
    for (const inner of step.scopes) for (const child of inner.steps) collect(child, true);
  };
  for (const step of scope.steps) collect(step, false);
  writers.set(scope, byName);
  return byName;
}

function countBefore(steps: Step[], order: number): number {
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((steps[middle]?.order ?? order) < order) low = middle + 1;
    else high = middle;
  }
  return low;
}
