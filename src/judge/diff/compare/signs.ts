import { at, cite } from "../finding.ts";
import type { Sign } from "../language.ts";
import { PATHS } from "../languages.ts";
import type { Outline, Step } from "../outline/types.ts";
import { find } from "../syntax/spell.ts";
import type { Weakening } from "../types.ts";
import type { Change } from "./change.ts";
import { Matching } from "./match.ts";

const RUNS_UNASKED =
  /^(?:func init\(|static¤|set(?:Timeout|Immediate)\(|process\.(?:nextTick\(|on\("(?:exit|beforeExit|uncaught|unhandled))|\(\(\)¤|at_exit)/;
const ONLY_AS_PROGRAM = /main|\$0|PROGRAM_NAME|argv/;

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
      const match = applies(sign, step) ? find(sign.pattern, step) : undefined;
      if (!match || (sign.body && !step.blocks.some((block) => sign.body?.test(block[0]?.text ?? "")))) return [];
      // A handler that asserts or fails hides nothing.
      if (sign.where.includes("existing") && step.role === "other" && step.canFail) return [];
      return { step, sign, key: `${step.isTestCode}\0${sign.does}\0${match[0]}` };
    });
  });
}

function applies({ where }: Sign, step: Step): boolean {
  if (step.isTestCode) return where.includes("tests") || where.includes("existing");
  return where.includes("source") || (where.includes("load") && runsAtLoad(step));
}

function governsExisting(step: Step, change: Change): boolean {
  return change.existing.has(step.test) || (step.file.tests.length === 1 && !step.scope.owner);
}

function runsAtLoad(step: Step): boolean {
  if (step.file.source.startsWith("#!") || PATHS.program.test(step.file.path)) return false;
  for (let { owner } = step.scope; owner; owner = owner.scope.owner) {
    const isOpenBlock = ["condition", "plain"].includes(owner.role) && !ONLY_AS_PROGRAM.test(owner.text);
    if (!isOpenBlock && !RUNS_UNASKED.test(owner.text)) return false;
  }
  return true;
}
