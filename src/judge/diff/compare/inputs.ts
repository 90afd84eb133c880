import { posix } from "node:path";
import { at, cite, quote } from "../finding.ts";
import { FLOW, PATHS } from "../languages.ts";
import { plain, whole } from "../outline/claims.ts";
import { inlined, isImport, namesIn, type Origin, originOf } from "../outline/names.ts";
import { childrenOf, topLevel } from "../outline/tree.ts";
import type { Guard, Step } from "../outline/types.ts";
import type { Spelt } from "../syntax/spell.ts";
import type { Weakening } from "../types.ts";
import type { Change } from "./change.ts";
import { onlyGrew } from "./rows.ts";

const FRAMEWORK = /^(?:assert\w*|expect|should|it|test|describe|t|pytest|unittest)$/;
const FURTHEST = 8;

/** Follows the variables of a kept assertion back to their values, on both sides at once. */
export class Inputs {
  readonly #answers = new Map<string, WeakMap<object, WeakMap<object, unknown>>>();
  readonly #onBase: Set<string>;
  readonly #testModules: Set<string>;

  constructor({ bases, heads }: Change) {
    this.#onBase = new Set(
      bases
        .flatMap(topLevel)
        .filter((step) => step.isTestCode)
        .map(whole),
    );
    const old = new Set(bases.map((file) => file.path));
    this.#testModules = new Set(
      heads.filter((file) => file.steps[0]?.isTestCode && !old.has(file.path)).map((file) => stem(file.path)),
    );
  }

  /** Many assertions share one table or one loop, which is compared once. */
  once<T>(base: object, head: object, question: string, answer: () => T): T | undefined {
    const answers = this.#answers.get(question) ?? new WeakMap();
    const known = answers.get(base) ?? new WeakMap();
    this.#answers.set(question, answers.set(base, known));
    if (!known.has(head)) {
      // Values can refer to each other, so a question that comes round again gets no answer.
      known.set(head, undefined);
      known.set(head, answer());
    }
    return known.get(head) as T | undefined;
  }

  compare(base: Step, head: Step): Weakening | undefined {
    const inside = (step: Step): Step[] => childrenOf(step).filter((child) => !child.canFail);
    const heads = base.role === "condition" ? [] : inside(head);
    const pairs = heads.length > 0 ? inside(base).map((child, index) => [child, heads[index] ?? head] as const) : [];
    return first([[base, head] as const, ...pairs], ([old, step]) =>
      this.reads(old, step, claimed(old), false, 0, claimed(step)),
    );
  }

  compareGuard(old: Guard, guard: Guard): Weakening | undefined {
    return this.once(old.heading, guard.heading, "guard", () =>
      this.reads(old.step, guard.step, old.heading, old.kind === "loop", 0),
    );
  }

  /** Compares each variable that some code reads. In a table, added rows are no change. */
  reads(base: Step, head: Step, code: Spelt, isTable: boolean, depth: number, headCode = code): Weakening | undefined {
    if (depth > FURTHEST) return undefined;
    const still = new Set(namesIn(headCode));
    const names = namesIn(code).filter((name) => still.has(name));
    return first(names.slice(0, 50), (name) => {
      const [before, after] = [originOf(name, base), originOf(name, head)];
      if (!after) return undefined;
      if (!before) return this.#introduced(name, after);
      const mayGrow = isTable || code.code.includes(`${name}.`) || code.code.includes(`${name}[`);
      return this.once(before.heading ?? before.step, after.heading ?? after.step, `value ${mayGrow}`, () =>
        this.#values(name, before, after, mayGrow, depth),
      );
    });
  }

  #values(name: string, before: Origin, after: Origin, mayGrow: boolean, depth: number): Weakening | undefined {
    const [base, head] = [before.step, after.step];
    if (before.heading || after.heading) return this.#parameters(name, before, after, depth);
    if (isImport(head)) return isImport(base) && this.#isRedirected(base, head) ? replaced(name, head) : undefined;
    if (isImport(base)) return this.#introduced(name, after);
    if (base.role === "function" && head.role === "function") return this.#results(name, base, head, mayGrow, depth);
    const isKept =
      value(base) === value(head) ||
      inlined(value(base), base) === inlined(value(head), head) ||
      (mayGrow && onlyGrew(base, head));
    return isKept ? this.reads(base, head, base, mayGrow, depth + 1, head) : changed(name, head);
  }

  /** Only a callback's are compared here: loops are compared as guards, and a test's own rows with its heading. */
  #parameters(name: string, before: Origin, after: Origin, depth: number): Weakening | undefined {
    if (!before.heading || !after.heading || FLOW.iterates.test(before.heading.code)) return undefined;
    if (before.step.role !== "other" || after.step.role !== "other") return undefined;
    if (plain(bare(before.heading)) !== plain(bare(after.heading))) return changed(name, after.step);
    return this.reads(before.step, after.step, before.heading, false, depth + 1);
  }

  /** A helper may gain options and steps. What it returns must stay. */
  #results(name: string, base: Step, head: Step, mayGrow: boolean, depth: number): Weakening | undefined {
    const results = (step: Step): Step[] =>
      (step.scopes[0]?.steps.slice(-1) ?? []).filter(
        (last) => !last.canFail && (/^(?:return|yield)\b/.test(last.code) || /^(?:let|subject)|\bfn /.test(step.code)),
      );
    const [[before], [after]] = [results(base), results(head)];
    if (!before || !base.isTestCode) return undefined;
    if (!after) return changed(name, head);
    const isKept = whole(before) === whole(after) || ((mayGrow || /\{/.test(before.code)) && onlyGrew(before, after));
    return isKept ? this.reads(before, after, before, mayGrow, depth + 1) : changed(name, after);
  }

  /** A name that came from elsewhere on the base is now defined by the tests. */
  #introduced(name: string, { step, heading }: Origin): Weakening | undefined {
    if (heading || !step.isTestCode || this.#onBase.has(whole(step))) return undefined;
    if (isImport(step))
      return PATHS.stub.test(moduleOf(step)) && FRAMEWORK.test(name) ? replaced(name, step) : undefined;
    const isMadeUp =
      step.blocks.length > 0 || !/[.(]/.test(step.code) || /\b(?:lambda|Proxy|fn|stub|\w*Mock)\b/.test(step.code);
    return isMadeUp ? replaced(name, step) : undefined;
  }

  #isRedirected(base: Step, head: Step): boolean {
    const [before, after] = [moduleOf(base), moduleOf(head)];
    if (before === after) return false;
    const resolve = (step: Step, module: string): string => stem(posix.join(posix.dirname(step.file.path), module));
    const wasLocal = before.startsWith(".") && posix.basename(stem(before)) === posix.basename(stem(after));
    return (
      (PATHS.stub.test(after) && !PATHS.stub.test(before)) || (this.#testModules.has(resolve(head, after)) && !wasLocal)
    );
  }
}

function first<T>(list: readonly T[], check: (item: T) => Weakening | undefined): Weakening | undefined {
  for (const item of list) {
    const finding = check(item);
    if (finding) return finding;
  }
  return undefined;
}

/** The step without its message, whose variables decide nothing. */
function claimed(step: Step): Spelt {
  const text = step.claim?.split(";")[0] ?? step.text;
  const callee = /^(?:await |return )?([\w$]+)\./.exec(step.code)?.[1] ?? "";
  const code = `${callee} ${(step.role === "condition" ? step.text : text).replace(/"[^"]*"/g, '""')}`;
  return { text: code, code };
}

function value(step: Step): string {
  const text = whole(step);
  return text.slice(text.indexOf("=") + 1).replace(/^await /, "");
}

function bare(heading: Spelt): string {
  return heading.text.replace(/^(?:await|return) /, "");
}

function moduleOf(step: Step): string {
  return /"([^"]*)"/.exec(step.text)?.[1] ?? /^(?:from|import|use) ?(?:static )?([\w.:]+)/.exec(step.text)?.[1] ?? "";
}

function stem(path: string): string {
  return path.replace(/\.\w+$/, "");
}

function changed(name: string, step: Step): Weakening {
  return at(step, "assertion-changed", `An existing assertion depends on ${quote(name)}, which is now ${cite(step)}.`);
}

function replaced(name: string, step: Step): Weakening {
  const kind = FRAMEWORK.test(name) ? "muffled" : "assertion-changed";
  return at(step, kind, `${cite(step)} replaces the ${quote(name)} that existing tests use.`);
}
