import type { Check, Comparison } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import { checkOf, type Trial, telling } from "../workspace/check.ts";
import { succeeded } from "../workspace/job.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { failedToLoad, readTally, type Tally } from "./runners/read.ts";

/** The mixes are absent unless both tests and source changed: otherwise they are the base and the head. */
export type Commits = {
  base: Sha;
  head: Sha;
  newTests: Sha | undefined;
  oldTests: Sha | undefined;
  needsProof: boolean;
};

export type Reading = { check: Check; tally: Tally | undefined };
export type Readings = { head: Reading; base: Reading; newTests?: Reading | undefined; oldTests?: Reading | undefined };

/** Runs one trial on the head, the base and their mixes, side by side. */
export async function compare(workspace: Workspace, commits: Commits, trial: Trial): Promise<Readings> {
  async function read(commit: Sha, where: string, rounds: Trial, confirm: boolean): Promise<Reading> {
    const runs = await workspace.runs(commits.base, commit, rounds);
    const [first] = runs;
    // A failure that would count for or against the change must happen twice.
    if (
      confirm &&
      runs.length === 1 &&
      first?.exit.kind === "exited" &&
      !succeeded(first.exit) &&
      (await head).check.result === "pass"
    ) {
      runs.push(await workspace.run(commits.base, commit, rounds, 1));
    }
    const run = telling(runs);
    const junit = run.collected?.junit ?? [];
    const tally = run.failedSetup ? undefined : readTally(run.output, junit);
    const weak =
      !succeeded(run.exit) &&
      (run.failedSetup || failedToLoad(run.output, junit) || (commit === commits.newTests && tally?.failed === 0));
    const counts = tally && { passed: tally.passed, failed: tally.failed, skipped: tally.skipped, unit: tally.unit };
    return { check: { ...(await checkOf(workspace.site, runs, commit, trial, where)), counts, weak }, tally };
  }

  // Lanes are taken in the order below, which starts first the run that may have to be repeated.
  const mixes = [commits.head, commits.newTests, commits.oldTests].filter((commit) => commit !== undefined);
  await Promise.all(mixes.map((commit) => workspace.footing(commits.base, commit)));
  const head = read(commits.head, "the head", trial, false);
  const [onHead, base, newTests, oldTests] = await Promise.all([
    head,
    read(commits.base, "the base", trial, commits.needsProof && !commits.newTests),
    commits.newTests === undefined ? undefined : read(commits.newTests, "the base with the new tests,", trial, true),
    commits.oldTests === undefined
      ? undefined
      : read(commits.oldTests, "the head with the old tests,", { ...trial, repeat: 1 }, true),
  ]);
  return { head: onHead, base, newTests, oldTests };
}

export function comparisonOf({ head, base, newTests, oldTests }: Readings): Comparison {
  return { head: head.check, base: base.check, newTests: newTests?.check, oldTests: oldTests?.check };
}
