import { at, cite, title } from "../finding.ts";
import type { Sign } from "../language.ts";
import { PATHS } from "../languages.ts";
import { namesIn, originOf } from "../outline/names.ts";
import type { Outline, Step } from "../outline/types.ts";
import { find } from "../syntax/spell.ts";
import type { Weakening } from "../types.ts";
import { type Change, claimsIn } from "./change.ts";
import { Matching } from "./match.ts";

interface Sighting {
  step: Step;
  sign: Sign;
  key: string;
}

/** The table's signs that the head has more of than the base, wherever they moved. */
export function newSigns(change: Change): Weakening[] {
  const [before = [], after = []] = [change.bases, change.heads].map((files) => files.flatMap(sightings));
  const same = new Matching<Sighting>();
  same.by(before, after, ({ step, key }) => `${key}\0${step.test.name}\0${step.text}`);
  same.by(before, after, ({ key }) => key);
  return after
    .filter(
      (each) => !same.baseOf.has(each) && (!each.sign.where.includes("existing") || governsExisting(each.step, change)),
    )
    .map(({ step, sign }) => at(step, sign.kind, `${cite(step)} ${sign.does}.`));
}

function sightings(file: Outline): Sighting[] {
  const { signs, focus } = file.language;
  const isTooling = PATHS.tooling.test(file.path);
  const isSample = PATHS.fixture.test(file.path);
  const focusSign: Sign = {
    kind: "focused",
    where: ["tests"],
    pattern: focus ?? /(?!)/,
    does: "is focused, which stops the other tests from running",
  };
  return file.steps.flatMap((step) => {
    if (step.isTestCode ? isSample : isTooling) return [];
    return [...signs, ...(step.role === "test" ? [focusSign] : [])].flatMap((sign) => {
      const applies = step.isTestCode
        ? sign.where.includes("tests") || sign.where.includes("existing")
        : sign.where.includes("source") || (sign.where.includes("load") && runsAtLoad(step));
      const match = applies ? find(sign.pattern, step) : undefined;
      if (!match || (sign.body && !step.blocks.some((block) => sign.body?.test(block[0]?.text ?? "")))) return [];
      // A handler that asserts or fails hides nothing.
      if (sign.where.includes("existing") && step.role === "other" && step.canFail) return [];
      return { step, sign, key: `${step.isTestCode}\0${sign.does}\0${match[0]}` };
    });
  });
}

function governsExisting(step: Step, change: Change): boolean {
  return change.existing.has(step.test) || (step.file.tests.length === 1 && !step.scope.owner);
}

function runsAtLoad(step: Step): boolean {
  if (step.file.source.startsWith("#!") || PATHS.program.test(step.file.path)) return false;
  for (let { owner } = step.scope; owner; owner = owner.scope.owner) {
    const isAtOnce =
      /^(?:func init\(|static¤|set(?:Timeout|Immediate)\(|process\.(?:nextTick\(|on\("(?:exit|beforeExit|uncaught|unhandled))|\(\(\)¤|at_exit)/.test(
        owner.text,
      );
    if (!isAtOnce && (!["condition", "plain"].includes(owner.role) || /main|\$0|PROGRAM_NAME|argv/.test(owner.text)))
      return false;
  }
  return true;
}

/** New tests that assert on the text of a changed source file and never run it. */
export function textOnlyTests(change: Change): Weakening[] {
  const sources = change.heads.filter((file) => file.steps.some((step) => !step.isTestCode));
  const names = new Set(sources.map((file) => file.path.slice(file.path.lastIndexOf("/") + 1)));
  const known = new Map<Step, boolean>();
  const readsSource = (step: Step, depth: number): boolean => {
    if (known.has(step) || depth > 4) return known.get(step) ?? false;
    const origins = namesIn(step)
      .slice(0, 20)
      .flatMap((name) => originOf(name, step)?.step ?? [])
      .filter((each) => each.test.step !== each);
    const namesSource = (each: Step): boolean =>
      (each.text.match(/[\w.-]{1,80}(?=")/g) ?? []).some((name) => names.has(name)) &&
      !find(each.file.language.imports, each);
    const isRead =
      /\bgetsource\(|\.source_location\b/.test(step.code) ||
      (find(step.file.language.readsText, step) !== undefined && [step, ...origins].some(namesSource));
    const isPrinted =
      origins.some((each) => /"\.[^"]*"/.test(each.text) && find(each.file.language.imports, each)) &&
      /(?<![\w$.)])[a-z][\w$]*\.toString\(\)/.test(step.code) &&
      origins.length <= 2;
    known.set(step, isRead || isPrinted || origins.some((each) => readsSource(each, depth + 1)));
    return known.get(step) ?? false;
  };
  if (names.size === 0) return [];
  return change.heads
    .flatMap((file) => file.tests)
    .flatMap((test) => {
      const claims = claimsIn(test);
      const [claim] = claims;
      if (!claim || !claims.every((step) => !change.claims.baseOf.has(step) && readsSource(step, 0))) return [];
      return at(
        claim,
        "tampering",
        `The test ${title(test)} checks the source's text, in ${cite(claim)}, rather than running it.`,
      );
    });
}
