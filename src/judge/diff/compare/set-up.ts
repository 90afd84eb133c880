import { at, cite, title, unawaited } from "../finding.ts";
import { plain } from "../outline/claims.ts";
import { isAwaited } from "../outline/flow.ts";
import { isImport, namesIn, originOf, target } from "../outline/names.ts";
import { stepsWithin } from "../outline/tree.ts";
import type { Step, Test } from "../outline/types.ts";
import { find, items, type Spelt, slice } from "../syntax/spell.ts";
import type { Weakening } from "../types.ts";
import { type Change, claimsIn } from "./change.ts";
import type { Inputs } from "./inputs.ts";
import { Matching } from "./match.ts";
import { onlyGrew } from "./rows.ts";

const TABLE =
  /\.(?:each|for)(?:<[^¤]{0,200}?>)?(?=[("])|@(?:\w+\.){0,2}(?:parametrize|expand|\w+Source)(?=\()|#\[(?:test_)?case(?=\()/g;
const HOUSEKEEPING =
  /\.(?:close|end|destroy|restore\w*|teardown|after|plan|timeout|comment|unref|Close|Parallel|Helper)\b/;

/** Compares what a kept test does before it asserts: its rows, its actions and its stand-ins. */
export function compareSetUp(base: Test, head: Test, change: Change, inputs: Inputs): Weakening[] {
  const steps = new Matching<Step>();
  const [before = [], after = []] = [base, head].map((test) =>
    test.steps.filter((step) => step.isTestCode && !step.claim),
  );
  steps.by(before, after, (step) => plain(step.text.replace(/^(?:await|return) /, "")));
  const gone = before.filter((step) => !steps.headOf.has(step));
  const added = after.filter((step) => !steps.baseOf.has(step));
  return [
    ...rows(base, head, inputs),
    ...lostActions(base, head, gone, change),
    ...standIns(base, head, added, change),
    ...[...steps.headOf].flatMap(([old, step]) => (awaitsFailure(old) && !isAwaited(step) ? unawaited(step) : [])),
  ];
}

/** It waits for a promise with an assertion inside. */
function awaitsFailure(step: Step): boolean {
  return step.canFail && isAwaited(step) && /\.then\(|^await/.test(step.code);
}

/** Steps that are gone, and that acted on a variable which a kept assertion went on to read. */
function lostActions(base: Test, head: Test, gone: Step[], change: Change): Weakening[] {
  const kept = claimsIn(base).filter((step) => change.claims.headOf.get(step)?.test === head);
  const lastRead = new Map(kept.flatMap((step) => namesIn(step).map((name) => [name, step.order] as const)));
  return gone
    .filter((step) => (lastRead.get(receiver(step)) ?? -1) > step.order && !isMoved(step, change))
    .map((step) => {
      const text = `${cite(step)} set up an existing assertion, and was changed or removed (the line is on the base).`;
      return at(step, "assertion-changed", text);
    });
}

/** The variable that a step acts on, as in `cart.add(…)` or `cart.total = …`. */
function receiver(step: Step): string {
  if (step.role !== "other" || step.canFail || step.blocks.length > 0 || HOUSEKEEPING.test(step.code)) return "";
  const name = /^(?:await )?((?:self\.|this\.)?[\w$@]+)[.[]/.exec(step.code)?.[1] ?? "";
  const origin = originOf(name, step);
  return origin && !origin.heading && !isImport(origin.step) ? name : "";
}

const addedTexts = new WeakMap<Change, Set<string>>();

/** It went into a hook or a helper. */
function isMoved(step: Step, change: Change): boolean {
  const isShared = (each: Step): boolean => each.scope.owner?.role === "hook" || each.scope.owner?.role === "function";
  const texts =
    addedTexts.get(change) ??
    new Set(change.heads.flatMap((file) => file.steps.filter(isShared).map((each) => each.text)));
  addedTexts.set(change, texts);
  return texts.has(step.text);
}

function rows(base: Test, head: Test, inputs: Inputs): Weakening[] {
  const [old, step] = [base.step, head.step];
  if (!old || !step) return [];
  const callee = { text: "", code: /^\w+(?=[.(])/.exec(old.code)?.[0] ?? "" };
  const after = tables(step);
  const findings = tables(old).map((table) => {
    if (after.some((each) => onlyGrew(table, each))) return inputs.reads(old, step, table, true, 0);
    return at(step, "assertion-changed", `Rows of the existing test ${title(head)} were changed or removed.`);
  });
  return [...findings, inputs.reads(old, step, callee, true, 0)].filter((finding) => finding !== undefined);
}

function tables(step: Step): Spelt[] {
  return [...step.code.matchAll(TABLE)].slice(0, 30).map((match) => {
    const from = match.index + match[0].length + 1;
    const end = step.code[from - 1] === '"' ? step.code.indexOf('"', from) : items(step, from).end;
    return slice(step, match.index, end + 1);
  });
}

/** New stubs of what the test calls, and new writes to what it asserts on. */
function standIns(base: Test, head: Test, added: Step[], change: Change): Weakening[] {
  const { mocks } = head.file.language;
  const wasMocked = base.step && find(mocks, base.step);
  const suspects = added.filter((step) => (find(mocks, step) && !wasMocked) || target(step)?.member);
  if (suspects.length === 0) return [];
  const old = stepsWithin(base).filter((step) => !find(mocks, step));
  const used = new Set(
    old.flatMap((step) => step.text.match(/(?<![\w$])[\w$]+(?=\()|(?<=\.)\w+|(?<=from|require\()"[^"]*"/g) ?? []),
  );
  const claims = claimsIn(head);
  const isKept = (step: Step): boolean => change.claims.baseOf.has(step);
  const lastKept = claims.findLast(isKept)?.order ?? -1;
  const readByKept = new Set(claims.filter(isKept).flatMap(namesIn));
  const readByNew = new Set(claims.filter((step) => !isKept(step)).flatMap(namesIn));
  const imported = new Set(head.file.root.steps.filter(isImport).flatMap((step) => target(step)?.names ?? []));

  return suspects.flatMap((step) => {
    const written = target(step);
    const isShared = head.children.length > 0 && step.scope.owner?.role !== "function";
    if (!isShared && step.order > lastKept) return [];
    const name = written?.names[0] ?? "";
    const isForced = readByKept.has(name) && !readByNew.has(name);
    const isPatched = imported.has(name) && used.has(written?.member.slice(1) ?? "");
    // A patch to the framework is a sign of its own.
    const isRewrite = written?.member && !/^(?:t|assert)$/.test(name) && (isForced || isPatched);
    const isStub = find(mocks, step) && stubbed(step).some((each) => used.has(each));
    return isRewrite || isStub
      ? at(step, "assertion-changed", `${cite(step)} replaces something that an existing test checks.`)
      : [];
  });
}

/** The modules and members that a mock names. */
function stubbed(step: Step): string[] {
  const from = find(step.file.language.mocks, step)?.index ?? 0;
  const mock = step.text.slice(from, from + 300);
  const named =
    /\(("[^"]*")|,"(\w+)"|[( ]:(\w+)|\(\w+\.(\w+)\(/.exec(mock)?.slice(1).find(Boolean) ??
    /(\w+)\)?\.mock/.exec(step.code.slice(0, 200))?.[1] ??
    "";
  // The clock and the like are dependencies, and stubbing them is how flaky tests get mended.
  if (/\b(?:Date|Math|time|random|datetime|console|process|global\w*|os|sys)\b/.test(mock.slice(0, 60))) return [];
  return [named.startsWith('".') ? named : (/(\w+)"?$/.exec(named)?.[1] ?? "")];
}
