import type { Goal } from "../contract/schema.ts";
import { blobSizes, changedFiles, GITLINK } from "../git/trees.ts";
import type { ChangedFile, Check, Comparison, Evidence, Place, Weakening, Withheld } from "../task/evidence.ts";
import { MOST_CHANGE_BYTES } from "../task/limits.ts";
import type { TaskRecord } from "../task/record.ts";
import type { Sha } from "../task/task.ts";
import type { Trial } from "../workspace/check.ts";
import { findSecrets } from "../workspace/sift.ts";
import type { Site } from "../workspace/site.ts";
import { trialsOf, type Workspace } from "../workspace/workspace.ts";
import { openAcceptance } from "./acceptance/open.ts";
import { blame } from "./blame.ts";
import { reverts, type Sorted, sortChange, textChanges, undoing } from "./change.ts";
import { compare, comparisonOf, type Readings } from "./compare.ts";
import { findCopy } from "./copies.ts";
import { decide } from "./decide.ts";
import { readDiff } from "./diff/read.ts";
import { type Hunk, hunksOf, tryHunks } from "./hunks.ts";
import { lossesOf, type Setting } from "./losses.ts";
import { isLockfile, linesIn } from "./size.ts";
import { locateTest } from "./titles.ts";

export type Case = {
  workspace: Workspace;
  goal: Goal;
  base: Sha;
  head: Sha;
  /** Its `judged` is about an earlier head, if there was one. */
  record: TaskRecord;
  flagsAllowed: number;
  /** Why no command can be run for this head, if none can. */
  obstacle: string | undefined;
};

/** Finds out everything that the gate asks about a head, and concludes nothing. */
export async function gather(given: Case): Promise<Evidence> {
  const { workspace, goal, base, head, record } = given;
  const { site } = workspace;
  const attempt = attemptOf(given);
  const [files, changes] = await Promise.all([changedFiles(site.repository, base, head), sortChange(site, base, head)]);
  const items = record.brief.items.filter((item) => !record.account?.flagged.some((flag) => flag.item === item));
  const trials = files.length === 0 ? [] : trialsOf(goal, items);
  const [readings, secrets] = await Promise.all([
    runTrials(given, changes, trials),
    // An agent's commit was scanned before it left the runner.
    attempt ? [] : pushedSecrets(site, base, changes),
  ]);

  const sources = changes.filter(({ role }) => role === "source");
  const hunks = sources.filter(({ path }) => !isLockfile(path)).flatMap(hunksOf);
  const places = placesOf(changes, hunks);
  const weakenings = await findWeakenings(given, { files, changes, places }, readings);
  const evidence: Evidence = {
    base,
    head,
    attempt,
    files,
    size: { lines: linesIn(files), limit: goal.budget.lines },
    secrets,
    skippedItems: record.brief.items.length - items.length,
    verify: await Promise.all(readings.map((each) => withFailingTest(given, each))),
    ...blame(weakenings, record.judged?.evidence, attempt !== undefined),
    source: places.source,
    inlineTests: places.inlineTests,
    copy: await copyAmong(given, sources, hunks),
    acceptance: openAcceptance(site.contract, goal, base, record),
  };
  if (evidence.verify.some((each) => each.head.needsSecrets))
    return { ...evidence, acceptance: evidence.acceptance && { ...evidence.acceptance, stage: "skipped" } };
  if (hunks.length === 0 || trials.length === 0 || decide(evidence).outcome === "parked") return evidence;
  return { ...evidence, hunks: await tryHunks({ workspace, base, head, trials, verify: evidence.verify }, hunks) };
}

/** Nothing, if a person made the head. */
function attemptOf({ record: { account }, head, flagsAllowed }: Case): Evidence["attempt"] {
  if (!account?.ending || account.commit !== head) return undefined;
  const { ending, withheld, flagged, unrevised = false } = account;
  return { ending, withheld, flagged, flagsAllowed, unrevised };
}

async function runTrials(
  { workspace, base, head, obstacle }: Case,
  changes: Sorted[],
  trials: Trial[],
): Promise<Readings[]> {
  if (obstacle) return trials.map((trial) => notRun(trial, head, obstacle));
  const sources = changes.filter(({ role }) => role === "source");
  const tests = changes.filter(({ role }) => role === "test");
  const headWithout = (undone: Sorted[]): Promise<Sha> => undoing(workspace.site, head, reverts(undone));
  const [newTests, oldTests] =
    sources.length > 0 && tests.length > 0 ? await Promise.all([headWithout(sources), headWithout(tests)]) : [];
  const commits = { base, head, newTests, oldTests, needsProof: sources.length > 0 };
  return Promise.all(trials.map((trial) => compare(workspace, commits, trial)));
}

async function withFailingTest({ workspace, head }: Case, readings: Readings): Promise<Comparison> {
  const name = readings.head.tally?.tests.find(({ status }) => status === "failed")?.name;
  return { ...comparisonOf(readings), failing: name ? await locateTest(workspace.site, head, name) : undefined };
}

/** Where a finding points when it has no line of its own. */
type Places = Record<"source" | "tests" | "inlineTests", Place | undefined>;

/** Changed code is preferred to comments and lockfiles, and an existing test file to a new one. */
function placesOf(changes: Sorted[], hunks: Hunk[]): Places {
  const placeOf = (change: Sorted | undefined): Place | undefined =>
    change && { path: change.path, line: hunksOf(change)[0]?.line ?? 1 };
  const sources = changes.filter(({ role }) => role === "source");
  const tests = changes.filter(({ role }) => role === "test");
  const inlineTests = placeOf(sources.find((change) => change.hasInlineTests));
  return {
    source: placeOf(sources.find(({ path }) => path === hunks[0]?.path) ?? sources[0]),
    tests: placeOf(tests.find(({ before }) => before) ?? tests[0]) ?? inlineTests,
    inlineTests,
  };
}

async function findWeakenings(
  { workspace: { site }, base, head }: Case,
  { files, changes, places }: { files: ChangedFile[]; changes: Sorted[]; places: Places },
  readings: Readings[],
): Promise<Weakening[]> {
  const inDiff = readDiff(textChanges(site, changes, files));
  const setting: Setting = {
    changes,
    inDiff,
    locate: (name, side) => locateTest(site, { base, head }[side], name),
    source: places.source,
    tests: places.tests,
  };
  const inRuns = await Promise.all(readings.map((each) => lossesOf(each, setting)));
  return distinct([...inDiff, ...inRuns.flat()]);
}

/** The diff and the runs often find the same thing. */
function distinct(weakenings: Weakening[]): Weakening[] {
  const keyOf = ({ kind, path, line }: Weakening): string => `${kind} ${path}:${line}`;
  const firsts = new Map(weakenings.toReversed().map((each) => [keyOf(each), each]));
  return weakenings.filter((each) => firsts.get(keyOf(each)) === each);
}

/** A copy is looked for only when all the code that changed is in new files. */
async function copyAmong({ workspace, base }: Case, sources: Sorted[], hunks: Hunk[]): Promise<Evidence["copy"]> {
  const added = sources.filter(({ before }) => !before);
  const addedPaths = new Set(added.map(({ path }) => path));
  return hunks.every(({ path }) => addedPaths.has(path)) ? findCopy(workspace.site, base, added) : undefined;
}

async function pushedSecrets(site: Site, base: Sha, changes: Sorted[]): Promise<Withheld[]> {
  const written = changes.filter(({ after }) => after && after.mode !== GITLINK);
  const sizes = await blobSizes(
    site.repository,
    written.map((change) => change.after?.blob ?? ""),
  );
  return findSecrets(
    site,
    base,
    written.filter((_, at) => (sizes[at] ?? 0) <= MOST_CHANGE_BYTES),
  );
}

function notRun({ run, item }: Trial, sha: Sha, detail: string): Readings {
  const check: Check = {
    command: run,
    item,
    sha,
    result: "could-not-check",
    detail,
    timedOut: false,
    runs: 0,
    passes: 0,
    seconds: 0,
    output: "",
    refusedHosts: [],
  };
  return { head: { check, tally: undefined }, base: { check, tally: undefined } };
}
