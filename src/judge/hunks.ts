import { diffArrays } from "diff";
import { millis } from "../contract/values.ts";
import type { Write } from "../git/commits.ts";
import type { Comparison, Evidence, Place } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import type { Trial } from "../workspace/check.ts";
import { succeeded } from "../workspace/job.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { reverts, type Sorted, undoing } from "./change.ts";
import { codeLines, inlineTests } from "./diff/read.ts";

const TIME_LIMIT_SECONDS = 120;
const MOST_TRIED = 50;
const MOST_EDITS = 2000;

export type Hunk = Place & { revert: () => Write[] };

/** The places where code changed. Comments and a source file's own tests are left out: no test could notice them. */
export function hunksOf(change: Sorted): Hunk[] {
  const { path, old, now } = change;
  const whole = [{ path, line: 1, revert: (): Write[] => reverts([change]) }];
  if (old === undefined || now === undefined || old === now || `${old}${now}`.includes("\ufffd")) return whole;
  const [before, after] = [old.split(/(?<=\n)/), now.split(/(?<=\n)/)];
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return whole;

  const spans: { from: number; to: number; removed: number; added: number }[] = [];
  let [from, to] = [0, 0];
  for (const [at, { added, removed, count }] of parts.entries()) {
    if ((added || removed) && !(parts[at - 1]?.added || parts[at - 1]?.removed))
      spans.push({ from, to, removed: 0, added: 0 });
    const span = spans.at(-1);
    if (span && (added || removed)) span[added ? "added" : "removed"] += count;
    if (!added) from += count;
    if (!removed) to += count;
  }
  const [wasCode, isCode] = [ownCode(path, old), ownCode(path, now)];
  const anyOf = (lines: Set<number>, start: number, count: number): boolean =>
    Array.from({ length: count }).some((_, at) => lines.has(start + at + 1));
  return spans
    .filter((span) => anyOf(wasCode, span.from, span.removed) || anyOf(isCode, span.to, span.added))
    .map((span) => ({
      path,
      line: Math.min(span.to + 1, after.length),
      revert: (): Write[] => {
        const content = [
          ...after.slice(0, span.to),
          ...before.slice(span.from, span.from + span.removed),
          ...after.slice(span.to + span.added),
        ].join("");
        return [{ path, content, mode: change.after?.mode }];
      },
    }));
}

function ownCode(path: string, text: string): Set<number> {
  const lines = codeLines(path, text);
  for (const [first, last] of inlineTests(path, text)) for (let line = first; line <= last; line++) lines.delete(line);
  return lines;
}

export type HunkOrder = {
  workspace: Workspace;
  base: Sha;
  head: Sha;
  trials: readonly Trial[];
  verify: readonly Comparison[];
};

/** Reverts one hunk at a time, for as long as the time limit allows, and lists those that `verify` did not miss. */
export async function tryHunks(
  { workspace, base, head, trials, verify }: HunkOrder,
  hunks: readonly Hunk[],
): Promise<Evidence["hunks"]> {
  const usual = verify.map(({ head: check }) => check.seconds / check.runs);
  const deadline = performance.now() + (TIME_LIMIT_SECONDS - usual.reduce((sum, seconds) => sum + seconds, 0)) * 1000;
  const waiting = hunks.slice(0, MOST_TRIED);
  const noticed = new Map<Hunk, boolean>();

  async function isNoticed(commit: Sha): Promise<boolean> {
    for (const [at, trial] of trials.entries()) {
      // Half a change can loop for ever, which is noticing it too.
      const limit = Math.min(millis(trial.timeout), ((usual[at] ?? 0) * 5 + 20) * 1000);
      if (!succeeded((await workspace.run(base, commit, trial, 0, limit)).exit)) return true;
    }
    return false;
  }

  const lane = async (): Promise<void> => {
    for (let hunk = waiting.shift(); hunk && performance.now() < deadline; hunk = waiting.shift()) {
      const commit = await undoing(workspace.site, head, hunk.revert());
      noticed.set(hunk, await isNoticed(commit));
      await workspace.release(base, commit);
    }
  };
  await Promise.all([lane(), lane()]);
  return {
    total: hunks.length,
    tried: noticed.size,
    unnoticed: hunks.filter((hunk) => noticed.get(hunk) === false).map(({ path, line }) => ({ path, line })),
  };
}
