import { type Scope, scopeRule } from "../contract/scope.ts";
import { applyPatch, makeCommit } from "../git/commits.ts";
import type { Repository } from "../git/repository.ts";
import { changedFiles, changesBetween, patchBetween } from "../git/trees.ts";
import type { Withheld } from "../task/evidence.ts";
import { defuse } from "../task/inert.ts";
import type { Sha, Task } from "../task/task.ts";
import { clip } from "../task/words.ts";

export type Proposal = { head: Sha; withheld: Withheld[]; leftOut: Buffer };

/** The host's own commit of the work that is in scope: the one that is judged and the one that is pushed. */
export async function commitWork(
  repository: Repository,
  task: Task,
  parent: Sha,
  patch: Buffer,
  scope: Scope,
): Promise<Proposal> {
  const title = clip(defuse(task.title.replace(/\s+/g, " ")), 200);
  const message = `${title}\n\n${task.issue ? `For #${task.issue.number}, by` : "By"} nightloop (goal ${task.goal}).\n`;
  const commit = (writes: Parameters<typeof makeCommit>[1]["writes"]): Promise<Sha> =>
    makeCommit(repository, { parents: [parent], message, at: Date.now(), writes });

  const tree = await applyPatch(repository, parent, patch);
  if (tree === undefined) {
    const why = "the change conflicts with the default branch, to which it had to be carried";
    return { head: await commit([]), withheld: [{ reason: "unpublishable", why }], leftOut: patch };
  }
  const changes = await changesBetween(repository, parent, tree);
  const whyNot = scopeRule(scope);
  const refused = new Map(changes.flatMap(({ path }) => (whyNot(path) ? [[path, whyNot(path) ?? ""] as const] : [])));
  // Half a rename would delete a file or duplicate it, so both ends stay off the branch.
  for (const { path, from } of refused.size > 0 ? await changedFiles(repository, parent, tree) : []) {
    if (from === undefined || refused.has(path) === refused.has(from)) continue;
    if (refused.has(path)) refused.set(from, "it was renamed to a path out of scope");
    else refused.set(path, "it was renamed from a path out of scope");
  }
  // A file cannot come in where a withheld one must stay: at one of its folders, or inside it.
  const displaces = (path: string): boolean =>
    [...refused.keys()].some((kept) => kept.startsWith(`${path}/`) || path.startsWith(`${kept}/`));
  for (const { path, before } of changes)
    if (!before && !refused.has(path) && displaces(path))
      refused.set(path, "it takes the place of a path out of scope");

  const head = await commit(changes.filter(({ path }) => !refused.has(path)));
  return {
    head,
    withheld: [...refused].map(([path, why]) => ({ reason: "out-of-scope", path, why })),
    leftOut: refused.size > 0 ? await patchBetween(repository, head, tree) : Buffer.alloc(0),
  };
}
