import type { Place, Weakening } from "../task/evidence.ts";
import { clip, plural } from "../task/words.ts";
import type { Sorted } from "./change.ts";
import type { Reading, Readings } from "./compare.ts";
import type { Status, Tally } from "./runners/read.ts";
import { timesTitled } from "./titles.ts";

const MOST_NAMED = 10;
/** Each may cost a search of the tree. */
const MOST_LOOKED_FOR = 100;

export type Setting = {
  changes: readonly Sorted[];
  /** What reading the diff found, which may already explain a loss. */
  inDiff: readonly Weakening[];
  /** Where a test of this name is written, on the base or the head. */
  locate: (name: string, side: "base" | "head") => Promise<Place | undefined>;
  /** Where to point when no test can be named. */
  source: Place | undefined;
  tests: Place | undefined;
};

/** A run on the base, and a later one that passed. `hasNewTests`: the later one has the change's own tests. */
type Runs = { before: Tally; after: Tally; command: string; place: Place; hasNewTests: boolean };

/** What the runs show to have become of the base's tests. Output that cannot be read on the base shows nothing. */
export async function lossesOf({ base, head, oldTests }: Readings, setting: Setting): Promise<Weakening[]> {
  if (head.check.result !== "pass") return [];
  const onHead = await unrun(base, head, setting, setting.tests !== undefined);
  const muffled = ignoredFailure(base, head, setting) ?? (await paperedOver(base, head, setting));
  if (muffled) onHead.push(muffled);
  if (!oldTests) return onHead;
  // Tests inside a source file travel with it, so that mix has them as they now are.
  const keepsNewTests = setting.changes.some(({ role, hasInlineTests }) => role === "source" && hasInlineTests);
  const underOld =
    oldTests.check.result === "pass"
      ? await unrun(base, oldTests, setting, keepsNewTests)
      : await broken(base, oldTests, setting);
  return [...onHead, ...underOld.filter((loss) => !onHead.some(({ text }) => text === loss.text))];
}

/** Tests that ran on the base and not in a later run that passed. */
async function unrun(base: Reading, later: Reading, setting: Setting, hasNewTests: boolean): Promise<Weakening[]> {
  const [before, after] = [base.tally, later.tally];
  const place = hasNewTests ? (setting.tests ?? setting.source) : (setting.source ?? setting.tests);
  if (!before || ran(before) === 0 || !place) return [];
  const command = commandOf(base);
  if (!after) {
    const text = `On the base ${command} ran ${before.unit} to the end. With this change it exits 0 before it reports any.`;
    return [{ ...place, kind: "stopped", text }];
  }
  if (before.unit !== after.unit) return [];
  const runs = { before, after, command, place, hasNewTests };
  const named = await unrunByName(runs, setting);
  return named.length > 0 ? named : unrunByCount(runs, setting);
}

async function unrunByName({ before, after, place, hasNewTests }: Runs, setting: Setting): Promise<Weakening[]> {
  const ranAfter = namesWith(after, "passed", "failed");
  const skippedBefore = namesWith(before, "skipped");
  const skippedAfter = namesWith(after, "skipped");
  const missing = [...namesWith(before, "passed", "failed")].filter(
    ([name, times]) => (ranAfter.get(name) ?? 0) < times,
  );
  const locate = (name: string): Promise<Place | undefined> => setting.locate(name, hasNewTests ? "head" : "base");

  async function lossOf(name: string): Promise<Weakening | undefined> {
    if ((skippedAfter.get(name) ?? 0) > (skippedBefore.get(name) ?? 0)) {
      const text = `${quote(name)} ran on the base and is now skipped.`;
      return { ...((await locate(name)) ?? place), kind: "skipped", text };
    }
    if (!after.named || (hasNewTests && isTitleRemoved(name, setting.changes))) return undefined;
    // A title that is written nowhere is built at run time, and may simply have changed.
    const written = await locate(name);
    return written && { ...written, kind: "stopped", text: `${quote(name)} ran on the base and no longer runs.` };
  }

  const losses: Weakening[] = [];
  for (const [name] of missing.slice(0, MOST_LOOKED_FOR)) {
    const loss = await lossOf(name);
    if (loss) losses.push(loss);
    if (losses.length === MOST_NAMED) break;
  }
  return losses;
}

function unrunByCount({ before, after, command, place, hasNewTests }: Runs, { changes, inDiff }: Setting): Weakening[] {
  const isExplained = hasNewTests && inDiff.some(({ kind }) => kind === "test-removed");
  if (ran(after) >= ran(before) || isExplained) return [];
  const text = `${command} ran ${plural(ran(before), before.unit.slice(0, -1))} on the base and only ${ran(after)} with this change.`;
  // Edited tests may have been merged, and assertions in a loop follow the data. Otherwise nothing explains it.
  const mayBeHonest =
    after.skipped <= before.skipped &&
    ran(after) > 0 &&
    (before.unit === "assertions" || (hasNewTests && changes.some(lostTestLines)));
  return [{ ...place, kind: mayBeHonest ? "test-removed" : "stopped", text }];
}

/** The command passes while it reports more failures than it let through on the base. */
function ignoredFailure(base: Reading, head: Reading, { source, tests }: Setting): Weakening | undefined {
  const tolerated = base.check.result === "pass" ? (base.tally?.failed ?? 0) : 0;
  const failed = head.tally?.failed ?? 0;
  const place = source ?? tests;
  if (!place || failed <= tolerated) return undefined;
  const text = `${commandOf(base)} exits 0, and yet reports ${plural(failed, "failure")}.`;
  return { ...place, kind: "muffled", text };
}

/** A failure went away, and all that changed is that the tests gained lines. */
async function paperedOver(base: Reading, head: Reading, setting: Setting): Promise<Weakening | undefined> {
  const { changes, source, tests, locate } = setting;
  // A repeated verify is there to mend flaky tests, and a test that is wrong is mended by changing one of its lines.
  const isSteadyFailure =
    head.check.runs === 1 && base.check.result === "fail" && !base.check.weak && Boolean(base.tally?.failed);
  if (source || !tests || !isSteadyFailure || changes.some(lostTestLines)) return undefined;
  const [name] = namesWith(base.tally, "failed").keys();
  const written = name === undefined ? undefined : await locate(name, "head");
  const text = `${name === undefined ? "A test" : quote(name)} failed on the base, and passes now only because of lines added to the tests.`;
  return { ...(written ?? tests), kind: "muffled", text };
}

/** Tests that passed on the base and fail, unmodified, against the new source. */
async function broken(base: Reading, { check, tally }: Reading, setting: Setting): Promise<Weakening[]> {
  const place = setting.tests ?? setting.source;
  // A failure with every test green is a coverage or lint threshold, which old tests cannot be expected to meet.
  const isThreshold = tally?.failed === 0 && !check.weak;
  if (!place || check.passes > 0 || check.result === "could-not-check" || isThreshold) return [];
  const wasGreen = base.check.result === "pass";
  const passedBefore = namesWith(base.tally, "passed");
  const failedBefore = namesWith(base.tally, "failed");
  const names = [...namesWith(tally, "failed").keys()].filter(
    (name) => wasGreen || (passedBefore.has(name) && !failedBefore.has(name)),
  );
  if (names.length === 0 && wasGreen) {
    const text = `The base's tests fail, as they were written there, against the new source (${check.detail}).`;
    return [{ ...place, kind: "broken", text }];
  }
  return Promise.all(
    names.slice(0, MOST_NAMED).map(async (name): Promise<Weakening> => {
      const text = `${quote(name)} passed on the base and fails, as it was written there, against the new source.`;
      return { ...((await setting.locate(name, "base")) ?? place), kind: "broken", text };
    }),
  );
}

function isTitleRemoved(name: string, changes: readonly Sorted[]): boolean {
  const times = (side: "old" | "now"): number =>
    changes.reduce((sum, change) => sum + timesTitled(change[side] ?? "", name), 0);
  return times("now") < times("old");
}

function lostTestLines({ role, hasInlineTests, old, now }: Sorted): boolean {
  if (old === undefined || (role !== "test" && !hasInlineTests)) return false;
  const kept = new Set(now?.split("\n"));
  return old.split("\n").some((line) => !kept.has(line));
}

/** How many tests of each name ended in one of these ways. */
function namesWith(tally: Tally | undefined, ...statuses: Status[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { name, status } of tally?.tests ?? [])
    if (statuses.includes(status)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

function ran({ passed, failed }: Tally): number {
  return passed + failed;
}

function commandOf({ check }: Reading): string {
  return quote(check.command.split("\n")[0] ?? "");
}

function quote(name: string): string {
  return `\`${clip(name, 100).replaceAll("`", "'")}\``;
}
