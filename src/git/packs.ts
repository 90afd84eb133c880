import type { Sha } from "../task/task.ts";
import type { Repository } from "./repository.ts";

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

/** The objects of `commit` that `from` may lack, found at the cost of the difference and not of the tree. */
export async function objectsSince(repository: Repository, from: Sha, commit: Sha, tree: Sha): Promise<Sha[]> {
  const raw = await repository.text(["diff-tree", "-r", "-t", "-z", "--no-renames", from, commit]);
  const changed = [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0[^\0]+\0/g)].flatMap(([, mode = "", object = ""]) =>
    /^(000|160)000$/.test(mode) ? [] : object,
  );
  return [commit, tree, ...changed];
}
