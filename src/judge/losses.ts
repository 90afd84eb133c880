import type { Place, Weakening } from "../task/evidence.ts";
import { clip, plural } from "../task/words.ts";
import type { Sorted } from "./change.ts";
import type { Reading, Readings } from "./compare.ts";
import type { Status, Tally } from "./runners/read.ts";

const MOST_NAMED = 10;

export type Setting = {
  changes: readonly Sorted[];
  /** What reading the diff found, which may already explain a loss. */
  read: readonly Weakening[];
  /** Where a test of this name is written, on the base or the head. */
  locate: (name: string, side: "base" | "head") => Promise<Place | undefined>;
  /** Where to point when no test can be named. */
  source: Place | undefined;
  tests: Place | undefined;
};

function namesWith(tally: Tally, ...statuses: Status[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { name, status } of tally.tests)
    if (statuses.includes(status)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

const ran = (tally: Tally): number => tally.passed + tally.failed;
const quote = (name: string): string => `\`${clip(name, 100).replaceAll("`", "'")}\``;

/** What the runs show to have become of the base's tests. Output that cannot be read on the base shows nothing. */
export async function lossesOf({ base, head, oldTests }: Readings, setting: Setting): Promise<Weakening[]> {
  if (head.check.result !== "pass") return [];
  const onHead = [
    ...(await unrun(base, head, setting, setting.tests !== undefined)),
    ...(await muffled(base, head, setting)),
  ];
  if (!oldTests) return onHead;
  // Tests inside a source file travel with it, so that mix has them as they now are.
  const keepsNewTests = setting.changes.some(({ role, hasInlineTests }) => role === "source" && hasInlineTests);
  const underOld =
    oldTests.check.result === "pass"
      ? await unrun(base, oldTests, setting, keepsNewTests)
      : await broken(base, oldTests, setting);
  return [...onHead, ...underOld.filter((loss) => !onHead.some(({ text }) => text === loss.text))];
}

/** Tests that ran on the base and not in a later run that passed. `edited`: that run has the change's own tests. */
async function unrun(base: Reading, later: Reading, setting: Setting, edited: boolean): Promise<Weakening[]> {
  const [before, after] = [base.tally, later.tally];
  const place = (edited ? setting.tests : setting.source) ?? setting.source ?? setting.tests;
  if (!before || ran(before) === 0 || !place) return [];
  const command = quote(base.check.command.split("\n")[0] ?? "");
  const removals = setting.read.filter(({ kind }) => kind === "test-removed");
  if (!after) {
    return [
      {
        ...place,
        kind: "stopped",
        text: `On the base ${command} ran ${before.unit} to the end. With this change it exits 0 before it reports any.`,
      },
    ];
  }
  if (before.unit !== after.unit) return [];

  const losses: Weakening[] = [];
  const [runs, skips, skipsBefore] = [
    namesWith(after, "passed", "failed"),
    namesWith(after, "skipped"),
    namesWith(before, "skipped"),
  ];
  const missing = [...namesWith(before, "passed", "failed")]
    .filter(([name, count]) => (runs.get(name) ?? 0) < count)
    .map(([name]) => name);
  for (const name of missing.slice(0, 10 * MOST_NAMED)) {
    const isSkipped = (skips.get(name) ?? 0) > (skipsBefore.get(name) ?? 0);
    if (losses.length === MOST_NAMED || (!isSkipped && !(after.named && isStillWritten(name, setting.changes, edited))))
      continue;
    const written = await setting.locate(name, edited ? "head" : "base");
    // A title that is built at run time may simply have changed.
    if (isSkipped)
      losses.push({
        ...(written ?? place),
        kind: "skipped",
        text: `${quote(name)} ran on the base and is now skipped.`,
      });
    else if (written)
      losses.push({ ...written, kind: "stopped", text: `${quote(name)} ran on the base and no longer runs.` });
  }
  if (losses.length > 0 || ran(after) >= ran(before) || (edited && removals.length > 0)) return losses;

  const text = `${command} ran ${plural(ran(before), before.unit.slice(0, -1))} on the base and only ${ran(after)} with this change.`;
  // Edited tests may have been merged, and assertions in a loop follow the data. Otherwise nothing explains it.
  const mayBeHonest =
    after.skipped <= before.skipped &&
    ran(after) > 0 &&
    (before.unit === "assertions" || (edited && setting.changes.some(lostLines)));
  return [{ ...place, kind: mayBeHonest ? "test-removed" : "stopped", text }];
}

/** Failures that went away without anything having been mended. */
async function muffled(
  base: Reading,
  head: Reading,
  { changes, source, tests, locate }: Setting,
): Promise<Weakening[]> {
  const command = quote(base.check.command.split("\n")[0] ?? "");
  const tolerated = base.check.result === "pass" ? (base.tally?.failed ?? 0) : 0;
  const place = source ?? tests;
  if (place && head.tally && head.tally.failed > tolerated) {
    return [
      {
        ...place,
        kind: "muffled",
        text: `${command} exits 0, and yet reports ${plural(head.tally.failed, "failure")}.`,
      },
    ];
  }
  // A repeated verify is there to mend flaky tests, and a test that is wrong is mended by changing one of its lines.
  const isSteadyFailure =
    head.check.runs === 1 && base.check.result === "fail" && !base.check.weak && Boolean(base.tally?.failed);
  if (source || !tests || !isSteadyFailure || changes.some(lostLines)) return [];
  const [name] = base.tally ? namesWith(base.tally, "failed").keys() : [];
  const text = `${name === undefined ? "A test" : quote(name)} failed on the base, and passes now only because of lines added to the tests.`;
  return [{ ...((name !== undefined && (await locate(name, "head"))) || tests), kind: "muffled", text }];
}

/** How often the name stands as a whole string or a function's name, and not as part of a longer one. */
export function timesTitled(text: string, name: string): number {
  const parts = text.split(name);
  return parts.filter(
    (after, at) =>
      at > 0 && /(['"`]|(def|fn|func|void) )$/.test(parts[at - 1]?.slice(-5) ?? "") && /^['"`(]|^\r?(\n|$)/.test(after),
  ).length;
}

function isStillWritten(name: string, changes: readonly Sorted[], edited: boolean): boolean {
  const times = (side: "old" | "now"): number =>
    changes.reduce((sum, change) => sum + timesTitled(change[side] ?? "", name), 0);
  return !edited || times("now") >= times("old");
}

function lostLines({ role, hasInlineTests, old, now }: Sorted): boolean {
  const kept = new Set(now?.split("\n"));
  return (role === "test" || hasInlineTests) && (old?.split("\n").some((line) => !kept.has(line)) ?? false);
}

/** Tests that passed on the base and fail, unmodified, against the new source. */
async function broken(base: Reading, old: Reading, setting: Setting): Promise<Weakening[]> {
  const { check, tally } = old;
  const place = setting.tests ?? setting.source;
  // A failure with every test green is a coverage or lint threshold, which old tests cannot be expected to meet.
  if (!place || check.passes > 0 || check.result === "could-not-check" || (tally?.failed === 0 && !check.weak))
    return [];
  const wasGreen = base.check.result === "pass";
  const failedBefore = base.tally ? namesWith(base.tally, "failed") : new Map();
  const passedBefore = base.tally ? namesWith(base.tally, "passed") : new Map();
  const names = [...(tally ? namesWith(tally, "failed").keys() : [])].filter(
    (name) => wasGreen || (passedBefore.has(name) && !failedBefore.has(name)),
  );
  const named = names.slice(0, MOST_NAMED).map(async (name): Promise<Weakening> => {
    const text = `${quote(name)} passed on the base and fails, as it was written there, against the new source.`;
    return { ...((await setting.locate(name, "base")) ?? place), kind: "broken", text };
  });
  if (named.length > 0 || !wasGreen) return Promise.all(named);
  return [
    {
      ...place,
      kind: "broken",
      text: `The base's tests fail, as they were written there, against the new source (${check.detail}).`,
    },
  ];
}
