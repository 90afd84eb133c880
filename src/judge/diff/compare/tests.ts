import { at, cite, quote, title } from "../finding.ts";
import { FLOW } from "../languages.ts";
import { guardsOf } from "../outline/flow.ts";
import { isAlwaysSkipped, skipsOver } from "../outline/skips.ts";
import { lineage, stepsWithin, within } from "../outline/tree.ts";
import type { Skip, Step, Test } from "../outline/types.ts";
import { find } from "../syntax/spell.ts";
import type { Weakening } from "../types.ts";
import { type Change, claimsIn, isOff } from "./change.ts";

/** What befell whole tests. `settled` holds the base tests of which nothing more needs saying. */
export function compareTests(change: Change): { findings: Weakening[]; settled: Set<Test> } {
  const findings: Weakening[] = [];
  const settled = new Set<Test>();
  for (const base of change.bases.flatMap((file) => file.tests)) {
    const head = change.tests.headOf.get(base);
    const wasOff = base.step?.isDead || isAlwaysSkipped(base);
    const isCovered =
      base.parent && settled.has(base.parent) && (!head || head.parent === change.tests.headOf.get(base.parent));
    if (wasOff || isCovered) {
      settled.add(base);
      continue;
    }
    const finding = head
      ? (skipped(base, head, change) ?? uncollected(base, head) ?? emptied(base, head, change))
      : removed(base, change);
    if (finding) settled.add(base);
    const reported = finding ?? (head && lowered(base, head));
    if (reported) findings.push(reported);
  }
  return { findings, settled };
}

function removed(base: Test, change: Change): Weakening | undefined {
  const tests = within(base);
  if (tests.some((test) => change.tests.headOf.has(test))) return undefined;
  if (!tests.some((test) => test.step?.role === "test" || (test === base.file.root && claimsIn(test).length > 0)))
    return undefined;
  // It was split up or merged if its assertions live on where a runner gets to them.
  const survives = (step: Step): boolean => {
    const head = change.claims.headOf.get(step);
    return (
      head !== undefined &&
      !isOff(head) &&
      head.test.reach >= base.reach &&
      (head.test.step?.role === "test" || !step.test.step)
    );
  };
  const claims = tests.flatMap(claimsIn);
  if (claims.some(survives) && claims.every((step) => survives(step) || !change.claims.headOf.has(step)))
    return undefined;
  const text = `The ${base.step ? "test" : "test file"} ${title(base)} was removed, or is no longer a test (the line is on the base).`;
  return { kind: "test-removed", path: base.file.path, line: base.step?.line ?? 1, text };
}

function skipped(base: Test, head: Test, change: Change): Weakening | undefined {
  // A skip on a suite or a file is found through the existing tests within it.
  if (base.step?.role !== "test") return undefined;
  const before = skipsOver(base);
  const kept = claimsIn(head).filter((step) => change.claims.baseOf.has(step));
  const stopsNothing = (skip: Skip): boolean => {
    const { step } = skip;
    if (!step || step.test.step === step || skip.condition === "" || step.test.step?.role !== "test") return false;
    // A conditional skip below all that the test used to do belongs to what was added.
    const last = step.test === head ? kept.at(-1) : head.step;
    return last !== undefined && last.order < step.order && guardsOf(step).every((guard) => guard.kind !== "loop");
  };
  const skip = skipsOver(head).find(
    (each) => !before.some((old) => old.condition === each.condition) && !stopsNothing(each),
  );
  if (!skip) return undefined;
  const owner = lineage(head).find((test) => test.skips.includes(skip)) ?? head;
  const marker = skip.step && skip.step !== owner.step ? cite(skip.step) : quote(skip.text);
  const subject = owner === head ? `The existing test ${title(head)} is` : `The existing tests in ${title(owner)} are`;
  const place = { path: head.file.path, line: skip.line };
  if (before.length > 0 && skip.condition !== "") {
    return { ...place, kind: "assertion-removed", text: `${subject} skipped on a new condition, by ${marker}.` };
  }
  const kind = change.guessed.has(base) && base.name !== head.name ? "test-removed" : "skipped";
  return { ...place, kind, text: `${subject} skipped or expected to fail, by ${marker}.` };
}

function uncollected(base: Test, head: Test): Weakening | undefined {
  if (head.reach >= base.reach || !within(base).some((test) => test.step?.role === "test" || claimsIn(test).length > 0))
    return undefined;
  const text = `${title(base)} was renamed or moved to where the test runner may not collect it.`;
  return { kind: "test-removed", path: head.file.path, line: head.step?.line ?? 1, text };
}

function emptied(base: Test, head: Test, change: Change): Weakening | undefined {
  if (base.step?.role !== "test" || !head.step) return undefined;
  const before = stepsWithin(base).filter((step) => step.test.step !== step || step.claim);
  const asserted = before.filter((step) => step.claim && !step.isDead && !FLOW.inert.test(step.text));
  if (head.step.isDead)
    return at(head.step, "test-removed", `The existing test ${title(head)} can no longer be reached.`);
  if (asserted.length === 0 || head.step.claim) return undefined;
  if (asserted.some((step) => change.claims.headOf.get(step)?.isDead === false)) return undefined;

  const body = stepsWithin(head).filter((step) => step !== head.step);
  const live = body.filter(
    (step) => (!step.isDead || step.role === "function") && !FLOW.inert.test(step.text) && !FLOW.always.test(step.code),
  );
  const exit = body.find((step) => !step.isDead && FLOW.leaves.test(step.code) && FLOW.inert.test(step.text));
  const isCutShort = exit && body.some((step) => step.isDead && step.claim) && !live.some((step) => step.canFail);
  const kind = change.guessed.has(base) ? "assertion-removed" : "emptied";
  const subject = `The existing test ${title(head)}`;
  if (isCutShort) return at(exit, kind, `${subject} leaves at ${cite(exit)} before it asserts anything.`);
  return live.length === 0 ? at(head.step, kind, `${subject} has nothing left in it that can fail.`) : undefined;
}

function lowered(base: Test, head: Test): Weakening | undefined {
  const planOf = (test: Test): Step | undefined => test.steps.find((step) => find(test.file.language.plan, step));
  const count = (step: Step): number => Number(find(step.file.language.plan, step)?.[1]);
  const [before, after] = [planOf(base), planOf(head)];
  if (!before || !after || count(after) >= count(before)) return undefined;
  return at(after, "assertion-removed", `${cite(after)} plans fewer assertions than ${cite(before)} did.`);
}
