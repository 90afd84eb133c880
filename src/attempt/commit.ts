import { type Scope, scopeRule } from "../contract/scope.ts";
import { applyPatch, makeCommit, type Write } from "../git/commits.ts";
import type { Repository } from "../git/repository.ts";
import {
  type Change,
  changedFiles,
  changesBetween,
  firstChangedLine,
  listTree,
  patchBetween,
  readBlobs,
} from "../git/trees.ts";
import type { Withheld } from "../task/evidence.ts";
import { defuse } from "../task/inert.ts";
import type { Sha, Task } from "../task/task.ts";
import { clip } from "../task/words.ts";
import { type Attempting, type Start, startOf } from "./start.ts";

export type Proposal = { base: Sha; head: Sha; withheld: Withheld[]; leftOut: Buffer; isEmpty: boolean };

/** A PR shows no more than this. */
const MOST_LOCATED = 40;
const NOTHING = Buffer.alloc(0);

/** The host's own commit of the work that is in scope: the one that is judged and the one that is pushed. */
export async function commitWork(
  repository: Repository,
  task: Task,
  progress: Attempting,
  patch: Buffer,
  scopeOn: (base: Sha) => Promise<Scope>,
): Promise<Proposal> {
  const { parent, asked } = progress;
  const title = clip(defuse(task.title.replace(/\s+/g, " ")), 200);
  const message = `${asked ? "Revise: " : ""}${title}\n\n${task.issue ? `For #${task.issue.number}, by` : "By"} nightloop (goal ${task.goal}).\n`;
  const commit = (parents: Sha[], writes: Write[]): Promise<Sha> =>
    makeCommit(repository, { parents, message, at: Date.now(), writes });
  const giveUp = async (withheld: Withheld[]): Promise<Proposal> => ({
    base: progress.base,
    head: await commit([parent], []),
    withheld,
    leftOut: patch,
    isEmpty: true,
  });

  const start = await startOf(repository, progress);
  const tree = await applyPatch(repository, start.commit, patch);
  if (tree === undefined)
    return giveUp([
      { reason: "unpublishable", why: "the change conflicts with commits that were pushed while it was made" },
    ]);
  const changes = await changesBetween(repository, start.commit, tree);
  const refused =
    changes.length === 0
      ? new Map<string, string>()
      : await outOfScope(repository, start, tree, changes, await scopeOn(start.base));
  const kept = changes.filter(({ path }) => !refused.has(path));
  let head = await commit([start.commit], kept);
  const withheld: Withheld[] = [];
  for (const change of changes.filter(({ path }) => refused.has(path))) {
    const line = withheld.length < MOST_LOCATED ? await firstChangedLine(repository, change) : undefined;
    withheld.push({ reason: "out-of-scope", path: change.path, line, why: refused.get(change.path) ?? "" });
  }
  const leftOut = refused.size > 0 ? await patchBetween(repository, head, tree) : NOTHING;

  if (asked?.merge !== undefined) {
    const unresolved = await stillInConflict(repository, head, start.conflicts);
    if (unresolved.length > 0)
      return giveUp([
        ...withheld,
        ...unresolved.map(
          (path): Withheld => ({ reason: "unpublishable", path, why: "its conflict with the base is unresolved" }),
        ),
      ]);
    head = await commit([parent, asked.merge], await changesBetween(repository, parent, head));
  }
  return { base: start.base, head, withheld, leftOut, isEmpty: kept.length === 0 && asked?.merge === undefined };
}

/** Each path that must stay as it was, with the reason. */
async function outOfScope(
  repository: Repository,
  start: Start,
  tree: Sha,
  changes: Change[],
  scope: Scope,
): Promise<Map<string, string>> {
  const whyNot = scopeRule(scope);
  const refused = new Map(changes.flatMap(({ path }) => (whyNot(path) ? [[path, whyNot(path) ?? ""] as const] : [])));
  if (refused.size === 0) return refused;
  // Half a rename would delete a file or duplicate it, so both ends stay off the branch.
  for (const { path, from } of await changedFiles(repository, start.commit, tree)) {
    if (from === undefined || refused.has(path) === refused.has(from)) continue;
    if (refused.has(path)) refused.set(from, "it was renamed to a path out of scope");
    else refused.set(path, "it was renamed from a path out of scope");
  }
  // A file cannot come in where a withheld one must stay: at one of its folders, or inside it.
  const staying = changes.filter(({ path, before }) => before && refused.has(path)).map(({ path }) => path);
  for (const { path, before } of changes) {
    const displaces = !before && staying.some((kept) => kept.startsWith(`${path}/`) || path.startsWith(`${kept}/`));
    if (displaces && !refused.has(path)) refused.set(path, "it takes the place of a path out of scope");
  }
  return refused;
}

async function stillInConflict(repository: Repository, commit: Sha, conflicts: string[]): Promise<string[]> {
  const tree = await listTree(repository, commit);
  const present = conflicts.filter((path) => tree.get(path)?.mode.startsWith("100"));
  const contents = await readBlobs(
    repository,
    present.map((path) => tree.get(path)?.blob ?? ""),
  );
  return present.filter((_, at) => /^(<{7}|>{7}) [0-9a-f]{40}/m.test(String(contents[at])));
}
