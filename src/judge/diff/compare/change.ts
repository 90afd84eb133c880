import { group } from "../../../task/group.ts";
import { plain } from "../outline/claims.ts";
import { inlined } from "../outline/names.ts";
import { isAlwaysSkipped } from "../outline/skips.ts";
import { lineage } from "../outline/tree.ts";
import type { Outline, Step, Test } from "../outline/types.ts";
import { Matching } from "./match.ts";

/** Both sides of a change, with tests and assertions followed from one to the other, across files. */
export interface Change {
  bases: Outline[];
  heads: Outline[];
  tests: Matching<Test>;
  /** Base tests that were matched by resemblance alone. */
  guessed: Set<Test>;
  claims: Matching<Step>;
  /** Head tests, suites and files that are or hold something from the base. */
  existing: Set<Test>;
}

export function follow(bases: Outline[], heads: Outline[], renamed: Map<string, string>): Change {
  const { tests, guessed } = followTests(bases, heads, renamed);
  const claims = followClaims(bases, heads, tests);
  const existing = new Set([...tests.baseOf.keys()].flatMap(lineage));
  return { bases, heads, tests, guessed, claims, existing };
}

export function claimsIn(test: Test): Step[] {
  return test.steps.filter((step) => step.claim !== undefined);
}

export function isOff(step: Step): boolean {
  return step.isDead || isAlwaysSkipped(step.test);
}

function followTests(
  bases: Outline[],
  heads: Outline[],
  renamed: Map<string, string>,
): Pick<Change, "tests" | "guessed"> {
  const tests = new Matching<Test>();
  const before = bases.flatMap((file) => file.tests);
  // Of two copies, the one that runs is the original.
  const all = heads.flatMap((file) => file.tests).filter((test) => !test.step?.isDead || !test.file.language.redefines);
  const after = [...all.filter((test) => test.skips.length === 0), ...all.filter((test) => test.skips.length > 0)];
  const bodies = new Map([...before, ...after].map((test) => [test, bodyOf(test)]));
  const path = (test: Test, isBase: boolean): string => (isBase && renamed.get(test.file.path)) || test.file.path;
  const titles = (test: Test): string =>
    lineage(test)
      .map((each) => each.name.slice(0, 200))
      .join("\n");
  const withBody = (test: Test, key: string): string | undefined =>
    bodies.get(test) ? `${key}\0${bodies.get(test)}` : undefined;

  tests.by(before, after, (test, isBase) => (test.step ? undefined : path(test, isBase)));
  tests.by(before, after, (test, isBase) => withBody(test, `${path(test, isBase)}\0${titles(test)}`));
  tests.by(before, after, (test) => withBody(test, test.name));
  // A title that a new, skipped test has taken over stays with the body that still runs.
  tests.by(before, after, (test, isBase) =>
    isBase || test.skips.length === 0 ? withBody(test, path(test, isBase)) : undefined,
  );
  tests.by(before, after, (test, isBase) => `${path(test, isBase)}\0${titles(test)}`);
  tests.by(before, after, (test) => withBody(test, ""));

  const certain = new Set(tests.headOf.keys());
  joinByClaims(tests, before, after);
  tests.by(before, after, (test, isBase) => (test.step ? `${path(test, isBase)}\0${test.name}` : undefined));
  return { tests, guessed: new Set([...tests.headOf.keys()].filter((test) => !certain.has(test))) };
}

/** Joins each free test of the base to the free test of the head that holds most of its assertions, and at least half. */
function joinByClaims(tests: Matching<Test>, before: Test[], after: Test[]): void {
  const isFree = (head: Test): boolean => !tests.baseOf.has(head);
  const byClaim = group(after.filter(isFree).flatMap(claimsIn), (step) => step.claim);
  const holdersOf = ({ claim }: Step): Test[] => {
    const steps = byClaim.get(claim)?.slice(0, 8) ?? [];
    return [...new Set(steps.map((step) => step.test))];
  };
  for (const base of before.filter((test) => !tests.headOf.has(test) && test.step)) {
    const claims = claimsIn(base);
    const votes = group(claims.flatMap(holdersOf).filter(isFree), (test) => test);
    const [best] = [...votes.values()].sort((a, b) => b.length - a.length);
    if (best?.[0] && best.length * 2 >= claims.length) tests.join(base, best[0]);
  }
}

/** Empty for a test that asserts nothing itself, as such bodies are too much alike to tell apart. */
function bodyOf(test: Test): string {
  if (!test.step || claimsIn(test).length === 0) return "";
  return test.steps.map((step) => step.claim ?? (step === test.step ? "" : plain(step.text))).join(";");
}

function followClaims(bases: Outline[], heads: Outline[], tests: Matching<Test>): Matching<Step> {
  const claims = new Matching<Step>();
  const before = bases.flatMap((file) => file.tests.flatMap(claimsIn));
  const all = heads.flatMap((file) => file.tests.flatMap(claimsIn));
  const live = all.filter((step) => !isOff(step));
  const ids = new Map([...tests.headOf].flatMap(([base, head], id) => [[base, id] as const, [head, id] as const]));
  const inTest = (step: Step, key = ""): string | undefined =>
    ids.has(step.test) ? `${ids.get(step.test)}\0${key}` : undefined;

  const spelt = new Map([...before, ...all].map((step) => [step, inlined(step.claim ?? "", step)]));
  const resolved = (step: Step): string | undefined => spelt.get(step);

  // One assertion often recurs in a test, after different inputs or under different conditions.
  claims.by(before, all, (step) =>
    inTest(step, `${step.isDead}\0${step.guard?.heading.text.slice(0, 200)}\0${resolved(step)}`),
  );
  claims.by(before, live, (step) => inTest(step, resolved(step)));
  claims.by(before, live, (step) => inTest(step, step.claim));
  claims.by(before, all, (step) => inTest(step, step.claim));
  claims.by(before, live, resolved);
  claims.by(before, live, (step) => step.claim);
  claims.by(before, all, (step, isBase) => (isBase ? stricter(step.claim) : step.claim));
  return claims;
}

function stricter(claim = ""): string {
  return claim
    .replace(/^equal\(/, "strictEqual(")
    .replace(/^deepEqual\(/, "deepStrictEqual(")
    .replace(").toEqual(", ").toStrictEqual(");
}
