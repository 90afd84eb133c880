import { LOCKFILES } from "../contract/files.ts";
import { kind, matcher } from "../contract/globs.ts";
import type { Goal } from "../contract/schema.ts";
import { blobSizes, changedFiles, findInTree, GITLINK } from "../git/trees.ts";
import type { Check, Evidence, Place, Weakening, Withheld } from "../task/evidence.ts";
import { MOST_CHANGE_BYTES } from "../task/limits.ts";
import type { TaskRecord } from "../task/record.ts";
import type { Sha } from "../task/task.ts";
import type { Trial } from "../workspace/check.ts";
import { findSecrets } from "../workspace/sift.ts";
import type { Site } from "../workspace/site.ts";
import { trialsOf, type Workspace } from "../workspace/workspace.ts";
import { openAcceptance } from "./acceptance/open.ts";
import { reverts, type Sorted, sortChange, textChanges, undoing } from "./change.ts";
import { compare, comparisonOf, type Readings } from "./compare.ts";
import { findCopy } from "./copies.ts";
import { decide } from "./decide.ts";
import { readDiff } from "./diff/read.ts";
import { hunksOf, tryHunks } from "./hunks.ts";
import { lossesOf, timesTitled } from "./losses.ts";

const isLockfile = kind(LOCKFILES);
const MOST_WEAKENINGS = 200;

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
export async function gather({ workspace, goal, base, head, record, flagsAllowed, obstacle }: Case): Promise<Evidence> {
  const { site } = workspace;
  const { account, brief } = record;
  const attempt =
    account?.ending && account.commit === head
      ? {
          ending: account.ending,
          withheld: account.withheld,
          flagged: account.flagged,
          flagsAllowed,
          unrevised: account.unrevised ?? false,
        }
      : undefined;
  const [files, changes] = await Promise.all([changedFiles(site.repository, base, head), sortChange(site, base, head)]);
  const sources = changes.filter(({ role }) => role === "source");
  const tests = changes.filter(({ role }) => role === "test");
  const mix = (undone: Sorted[]): Promise<Sha> | undefined =>
    sources.length > 0 && tests.length > 0 ? undoing(site, head, reverts(undone)) : undefined;
  const [newTests, oldTests] = await Promise.all([mix(sources), mix(tests)]);
  const items = brief.items.filter((item) => !account?.flagged.some((flag) => flag.item === item));
  const trials = files.length === 0 ? [] : trialsOf(goal, items);
  const commits = { base, head, newTests, oldTests, needsProof: sources.length > 0 };
  const [readings, secrets] = await Promise.all([
    Promise.all(trials.map((trial) => (obstacle ? notRun(trial, head, obstacle) : compare(workspace, commits, trial)))),
    // An agent's commit was scanned before it left the runner.
    attempt ? [] : pushedSecrets(site, base, changes),
  ]);

  const hunks = sources.filter(({ path }) => !isLockfile(path)).flatMap(hunksOf);
  const placeOf = (change: Sorted | undefined): Place | undefined =>
    change && { path: change.path, line: hunksOf(change)[0]?.line ?? 1 };
  const source = placeOf(sources.find(({ path }) => path === hunks[0]?.path) ?? sources[0]);
  const inlineTests = placeOf(sources.find((change) => change.hasInlineTests));
  const read = readDiff(textChanges(site, changes, files));
  const isTest = matcher(site.contract.tests);
  const locate = async (name: string, side: "base" | "head"): Promise<Place | undefined> => {
    const found = (await findInTree(site.repository, { base, head }[side], name)).filter(
      ({ text }) => timesTitled(text, name) > 0,
    );
    const place = found.find(({ path }) => isTest(path)) ?? found.find(({ path }) => path.endsWith(".rs"));
    return place && { path: place.path, line: place.line };
  };
  const failingIn = async ({ head: { tally } }: Readings): Promise<Place | undefined> => {
    const name = tally?.tests.find(({ status }) => status === "failed")?.name;
    return name ? locate(name, "head") : undefined;
  };
  const setting = {
    changes,
    read,
    locate,
    source,
    tests: placeOf(tests.find(({ before }) => before) ?? tests[0]) ?? inlineTests,
  };
  const losses = (await Promise.all(readings.map((each) => lossesOf(each, setting)))).flat();

  const evidence: Evidence = {
    base,
    head,
    attempt,
    files,
    size: {
      lines: files.filter(({ path }) => !isLockfile(path)).reduce((sum, file) => sum + file.added + file.removed, 0),
      limit: goal.budget.lines,
    },
    secrets,
    skippedItems: brief.items.length - items.length,
    verify: await Promise.all(
      readings.map(async (each) => ({ ...comparisonOf(each), failing: await failingIn(each) })),
    ),
    ...blame(distinct([...read, ...losses]), record.judged?.evidence, attempt !== undefined),
    source,
    inlineTests,
    copy: hunks.every(({ path }) => !sources.find((change) => change.path === path)?.before)
      ? await findCopy(
          site,
          base,
          sources.filter(({ before }) => !before),
        )
      : undefined,
    acceptance: openAcceptance(site.contract, goal, base, record),
  };
  if (evidence.verify.some((each) => each.head.needsSecrets))
    return { ...evidence, acceptance: evidence.acceptance && { ...evidence.acceptance, stage: "skipped" } };
  if (hunks.length === 0 || trials.length === 0 || decide(evidence).outcome === "parked") return evidence;
  return { ...evidence, hunks: await tryHunks({ workspace, base, head, trials, verify: evidence.verify }, hunks) };
}

/** The diff and the runs often find the same thing. */
function distinct(weakenings: Weakening[]): Weakening[] {
  const keyOf = ({ kind, path, line }: Weakening): string => `${kind} ${path}:${line}`;
  const firsts = new Map(weakenings.toReversed().map((each) => [keyOf(each), each]));
  return weakenings.filter((each) => firsts.get(keyOf(each)) === each);
}

/** What first appears with a person's commit is theirs to do. What an agent did stays the agent's, whoever pushes next. */
function blame(
  found: Weakening[],
  earlier: Evidence | undefined,
  byAgent: boolean,
): Pick<Evidence, "weakenings" | "excused"> {
  const isAmong = (list: Weakening[] | undefined, { kind, path, text }: Weakening): boolean =>
    list?.some(
      (each) => each.kind === kind && each.path === path && each.text.replace(/\d+/g, "") === text.replace(/\d+/g, ""),
    ) ?? false;
  // With no earlier evidence, as after a lost ledger, nothing is known to be a person's.
  const isAgents = (each: Weakening): boolean =>
    byAgent ? !isAmong(earlier?.excused, each) : !earlier || isAmong(earlier.weakenings, each);
  return {
    weakenings: found.filter(isAgents).slice(0, MOST_WEAKENINGS),
    excused: found.filter((each) => !isAgents(each)).slice(0, MOST_WEAKENINGS),
  };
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
