import { at, cite, contrast, unawaited } from "../finding.ts";
import { FLOW } from "../languages.ts";
import { plain } from "../outline/claims.ts";
import { guardsOf, isAwaited } from "../outline/flow.ts";
import type { Guard, Step, Test } from "../outline/types.ts";
import type { Weakening } from "../types.ts";
import { type Change, claimsIn, isOff } from "./change.ts";
import { Inputs } from "./inputs.ts";
import { onlyGrew } from "./rows.ts";
import { compareSetUp } from "./set-up.ts";

const SWALLOWED = /\.catch\(|\brescue\b|\|\|true\b|\ballSettled\(/;

/** What befell each assertion of the base. */
export function compareAssertions(change: Change, settled: Set<Test>): Weakening[] {
  const inputs = new Inputs(change);
  const findings: (Weakening | undefined)[] = [];
  for (const test of change.bases.flatMap((file) => file.tests)) {
    if (settled.has(test)) continue;
    const headTest = change.tests.headOf.get(test);
    const added = (headTest ? claimsIn(headTest) : []).filter((step) => !change.claims.baseOf.has(step)).reverse();
    for (const base of claimsIn(test)) {
      if (base.isDead || FLOW.inert.test(base.text)) continue;
      const head = change.claims.headOf.get(base);
      if (!head) findings.push(lost(base, added.pop()));
      else findings.push(silenced(base, head) ?? guarded(base, head, inputs) ?? inputs.compare(base, head));
    }
    if (headTest) for (const finding of compareSetUp(test, headTest, change, inputs)) findings.push(finding);
  }
  return findings.filter((finding) => finding !== undefined);
}

function lost(base: Step, replacement: Step | undefined): Weakening {
  if (!replacement)
    return at(base, "assertion-removed", `The assertion ${cite(base)} was removed (the line is on the base).`);
  if (SWALLOWED.test(replacement.code) && !SWALLOWED.test(base.code)) {
    return at(replacement, "muffled", `The failure of ${cite(base)} is now swallowed.`);
  }
  return at(replacement, "assertion-changed", `The assertion ${contrast(base, replacement).join(" became ")}.`);
}

function silenced(base: Step, head: Step): Weakening | undefined {
  if (isOff(head) || isUncalled(base, head))
    return at(head, "assertion-removed", `The assertion ${cite(head)} no longer runs.`);
  const isAsync =
    base.code.startsWith("await") || /\b(?:rejects|resolves|eventually|\w+Async)\b|\)\.expect\(/.test(base.code);
  return isAsync && isAwaited(base) && !isAwaited(head) ? unawaited(head) : undefined;
}

function holderOf({ scope: { owner } }: Step): Step | undefined {
  return !owner || owner.role === "function" || owner.role === "test" ? owner : holderOf(owner);
}

const calls = new WeakMap<object, Set<string>>();

/** It left a test for a function that nothing in the file calls. */
function isUncalled(base: Step, head: Step): boolean {
  const holder = holderOf(head);
  if (holder?.role !== "function" || base.test.step?.role !== "test" || head.file.tests.length === 1) return false;
  if (head.test.step?.role === "test") return false;
  const words =
    calls.get(head.file) ??
    new Set(head.file.steps.flatMap((step) => (step.role === "function" ? [] : (step.code.match(/[\w$]+/g) ?? []))));
  calls.set(head.file, words);
  return !words.has(holder.name ?? "");
}

/** Compares what stands between the runner and the assertion. */
function guarded(base: Step, head: Step, inputs: Inputs): Weakening | undefined {
  const before = guardsOf(base);
  const added: Guard[] = [];
  for (const guard of guardsOf(head)) {
    const index = before.findIndex((old) => inputs.once(old, guard, "same", () => isSame(old, guard)));
    const [old] = index < 0 ? [] : before.splice(index, 1);
    if (!old) added.push(guard);
    if (!old || old.kind === "callback" || old.kind === "swallow") continue;
    const finding = inputs.compareGuard(old, guard);
    if (finding) return finding;
  }
  // A named function may have been a callback all along.
  const guard = added.find((each) => each.kind !== "callback" || holderOf(base)?.role !== "function");
  return guard && newGuard(guard, before);
}

/** `gone` holds the base's guards that the head no longer has. */
function newGuard(guard: Guard, gone: Guard[]): Weakening {
  const code = cite(guard.step);
  if (guard.kind === "swallow")
    return at(guard.step, "muffled", `${code} swallows the failure of an existing assertion.`);
  if (guard.kind === "callback")
    return at(guard.step, "muffled", `The test may end without waiting for the existing assertions in ${code}.`);
  if (guard.kind === "loop" && gone.some((old) => old.kind === "loop")) {
    return at(guard.step, "assertion-changed", `The cases that existing assertions run on changed, in ${code}.`);
  }
  return at(guard.step, "assertion-removed", `Whether existing assertions run now depends on ${code}.`);
}

function isSame(old: Guard, guard: Guard): boolean {
  if (old.kind !== guard.kind) return false;
  // What a callback is handed is compared as an input, where an assertion reads it.
  const [before, after] = [old, guard].map(({ heading }) => plain(heading.text).replace(/([=!]=)=/g, "$1"));
  if (old.kind === "callback" || before === after) return true;
  return old.kind === "loop" && onlyGrew(old.heading, guard.heading);
}
