import type { Sha } from "../task/task.ts";
import type { Repository } from "./repository.ts";
import { changesBetween, GITLINK } from "./trees.ts";

const FOLDER = "040000";

/** The commit, its trees and its blobs, with no history. */
export async function objectsOf(repository: Repository, commit: Sha): Promise<Sha[]> {
  const listed = await repository.text(["rev-list", "--objects", "--no-object-names", "--no-walk", commit]);
  return listed.trim().split("\n");
}

export function packOf(repository: Repository, objects: readonly Sha[]): Promise<Buffer> {
  const input = objects.map((object) => `${object}\n`).join("");
  // The pack only crosses into a sandbox, so searching for deltas would cost more than it saves.
  return repository.bytes(["pack-objects", "--stdout", "-q", "--window=0", "--compression=1"], { input });
}

/** Takes in objects from a sandbox, with fsck on. Gives git's complaint if it refuses them. */
export async function receivePack(repository: Repository, pack: Buffer): Promise<string | undefined> {
  const args = ["-c", "core.bigFileThreshold=32m", "index-pack", "--strict", "--stdin"];
  const { code, stderr } = await repository.attempt(args, { input: pack });
  if (/No space left on device/.test(stderr)) throw new Error(stderr);
  return code === 0 ? undefined : stderr;
}

/** The paths that `commit` changes, and its objects that `from` may lack, at the cost of the difference alone. */
export async function differenceOf(
  repository: Repository,
  from: Sha,
  commit: Sha,
): Promise<{ paths: string[]; objects: Sha[] }> {
  if (commit === from) return { paths: [], objects: [] };
  const changes = await changesBetween(repository, from, commit, { withFolders: true });
  const written = changes.flatMap(({ after }) => (after && after.mode !== GITLINK ? after.blob : []));
  return {
    paths: changes.filter(({ before, after }) => (before ?? after)?.mode !== FOLDER).map(({ path }) => path),
    objects: [commit, await repository.treeOf(commit), ...written],
  };
}
