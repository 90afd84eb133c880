import { LOCKFILES } from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import type { Goal } from "../contract/schema.ts";
import { blobSizes, changedFiles, changesBetween, GITLINK } from "../git/trees.ts";
import type { Check, Evidence, Withheld } from "../task/evidence.ts";
import { MOST_CHANGE_BYTES } from "../task/limits.ts";
import type { TaskRecord } from "../task/record.ts";
import type { Sha } from "../task/task.ts";
import { findSecrets } from "../workspace/sift.ts";
import type { Site } from "../workspace/site.ts";
import { type Trial, trialsOf, type Workspace } from "../workspace/workspace.ts";

const isLockfile = kind(LOCKFILES);

export type Case = {
  workspace: Workspace;
  goal: Goal;
  base: Sha;
  head: Sha;
  record: TaskRecord;
  /** The task keeps ending its runs, so none of its code may run again. */
  crashed: boolean;
};

/** Finds out everything about a head and concludes nothing. */
export async function gather({ workspace, goal, base, head, record, crashed }: Case): Promise<Evidence> {
  const { account, brief } = record;
  const attempt =
    account?.ending && account.commit === head
      ? { ending: account.ending, withheld: account.withheld, flagged: account.flagged }
      : undefined;
  const files = await changedFiles(workspace.site.repository, base, head);
  const items = brief.items.filter((item) => !account?.flagged.some((flag) => flag.item === item));
  const [verify, secrets] = await Promise.all([
    Promise.all(
      files.length === 0
        ? []
        : trialsOf(goal, items).map((trial) => (crashed ? notRun(trial, head) : workspace.check(base, head, trial))),
    ),
    // An agent's commit was scanned before it left the runner.
    attempt ? [] : pushedSecrets(workspace.site, base, head),
  ]);
  const lines = files
    .filter((file) => !isLockfile(file.path))
    .reduce((sum, file) => sum + file.added + file.removed, 0);
  return { base, head, attempt, files, size: { lines, limit: goal.budget.lines }, secrets, verify };
}

async function pushedSecrets(site: Site, base: Sha, head: Sha): Promise<Withheld[]> {
  const written = (await changesBetween(site.repository, base, head)).filter(
    ({ after }) => after && after.mode !== GITLINK,
  );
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

function notRun({ run, item }: Trial, sha: Sha): Check {
  const detail = "this task keeps crashing its run";
  return {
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
}
