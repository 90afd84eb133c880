import type { ChangedFile } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import type { Repository } from "./repository.ts";

export const GITLINK = "160000";

export type Entry = { mode: string; blob: Sha };
/** `before` is absent for a new file, and `after` for a deleted one. */
export type Change = { path: string; before?: Entry | undefined; after?: Entry | undefined };

export async function listTree(repository: Repository, tree: Sha): Promise<Map<string, Entry>> {
  const rows = (await repository.text(["ls-tree", "-r", "-z", tree])).split("\0").slice(0, -1);
  return new Map(
    rows.map((row) => {
      const tab = row.indexOf("\t");
      return [row.slice(tab + 1), { mode: row.slice(0, 6), blob: row.slice(tab - 40, tab) }];
    }),
  );
}

/** A rename is a deletion and an addition here, so that each end can be judged. */
export async function changesBetween(
  repository: Repository,
  from: Sha,
  to: Sha,
  { withFolders = false } = {},
): Promise<Change[]> {
  const raw = await repository.text(["diff-tree", withFolders ? "-t" : "-r", "-z", "--no-renames", from, to]);
  const entry = (mode = "", blob = ""): Entry | undefined => (mode === "000000" ? undefined : { mode, blob });
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldBlob, newBlob, path = ""]) => ({
      path,
      before: entry(oldMode, oldBlob),
      after: entry(newMode, newBlob),
    }),
  );
}

/** Lines added and removed in each file, with renames found. */
export async function changedFiles(repository: Repository, from: Sha, to: Sha): Promise<ChangedFile[]> {
  const raw = await repository.text(["diff-tree", "-r", "-z", "-M", "--numstat", from, to]);
  return [...raw.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)].map(
    ([, added, removed, source, path = ""]) => ({
      path,
      ...(source === undefined ? {} : { from: source }),
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }),
  );
}

export async function readBlobs(repository: Repository, names: readonly string[]): Promise<Buffer[]> {
  if (names.length === 0) return [];
  const output = await repository.bytes(["cat-file", "--batch"], { input: `${names.join("\n")}\n` });
  let at = 0;
  return names.map((name) => {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start).split(" ")[2]);
    if (Number.isNaN(size)) throw new Error(`git has no object ${name}`);
    at = start + size + 1;
    return output.subarray(start, start + size);
  });
}

export async function blobSizes(repository: Repository, blobs: readonly Sha[]): Promise<number[]> {
  if (blobs.length === 0) return [];
  const output = await repository.text(["cat-file", "--batch-check=%(objectsize)"], { input: `${blobs.join("\n")}\n` });
  return output.trim().split("\n").map(Number);
}

export async function patchBetween(repository: Repository, from: Sha, to: Sha): Promise<Buffer> {
  const patch = await repository.bytes(["diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames", from, to]);
  repository.patches.set(patch, { from, to });
  return patch;
}

/** Whether any file of the tree holds this text. */
export async function treeHolds(repository: Repository, tree: Sha, text: string): Promise<boolean> {
  return (await repository.attempt(["grep", "-q", "-F", "-f", "-", tree], { input: text })).code === 0;
}

/** The lines of the tree's text files that hold this text. */
export async function findInTree(
  repository: Repository,
  tree: Sha,
  text: string,
): Promise<{ path: string; line: number; text: string }[]> {
  const { stdout } = await repository.attempt(["grep", "-z", "-n", "-I", "-F", "-f", "-", tree], { input: text });
  return [...stdout.toString("utf8", 0, 1 << 22).matchAll(/\w{40}:([^\0]+)\0(\d+)\0([^\n]*)\n/g)].map(
    ([, path = "", line, found = ""]) => ({ path, line: Number(line), text: found }),
  );
}

/** The first line at which a file differs, if it is text on both sides. */
export async function firstChangedLine(repository: Repository, { before, after }: Change): Promise<number | undefined> {
  if (!before || !after || before.mode === GITLINK || after.mode === GITLINK) return undefined;
  const line = /^@@ \S+ \+(\d+)/m.exec(await repository.text(["diff", "-U0", before.blob, after.blob]))?.[1];
  return line === undefined ? undefined : Math.max(1, Number(line));
}
