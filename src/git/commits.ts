import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Fault } from "../task/fault.ts";
import type { Sha } from "../task/task.ts";
import type { Repository } from "./repository.ts";
import { type Change, changesBetween } from "./trees.ts";

const IDENTITY = "nightloop <41898282+github-actions[bot]@users.noreply.github.com>";

/** A change to a path, or new content for it. */
export type Write =
  Pick<Change, "path" | "after"> | { path: string; content: Buffer | string; mode?: string | undefined };

export type NewCommit = { parents: readonly Sha[]; message: string; at: number; writes: readonly Write[] };

/** The first parent's tree with the writes applied. The same input gives the same SHA, and no index is read. */
export async function makeCommit(repository: Repository, commit: NewCommit): Promise<Sha> {
  const data = (content: Buffer | string): (Buffer | string)[] => [
    `data ${Buffer.byteLength(content)}\n`,
    content,
    "\n",
  ];
  const isDeletion = (write: Write): boolean => !("content" in write || write.after);
  const stream = [
    `commit refs/making\nmark :1\ncommitter ${IDENTITY} ${Math.floor(commit.at / 1000)} +0000\n`,
    ...data(commit.message),
    ...commit.parents.map((parent, at) => `${at === 0 ? "from" : "merge"} ${parent}\n`),
    // Deletions go first, since a file may give way to a folder of the same name.
    ...commit.writes.filter(isDeletion).map((write) => `D ${quoted(write.path)}\n`),
    ...commit.writes.flatMap((write) => {
      if ("content" in write)
        return [`M ${write.mode ?? "100644"} inline ${quoted(write.path)}\n`, ...data(write.content)];
      return write.after ? [`M ${write.after.mode} ${write.after.blob} ${quoted(write.path)}\n`] : [];
    }),
    // Resetting the ref leaves it unwritten, so commits can be made side by side.
    '\nget-mark :1\nls :1 ""\nreset refs/making\n\n',
  ];
  const input = Buffer.concat(stream.map((piece) => Buffer.from(piece)));
  const said = await repository.text(["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"], { input });
  const [made = "", tree] = said.match(/[0-9a-f]{40}/g) ?? [];
  if (tree) repository.noteTree(made, tree);
  return made;
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** The tree that a patch makes of a commit, or nothing if they conflict. */
export async function applyPatch(repository: Repository, commit: Sha, patch: Buffer): Promise<Sha | undefined> {
  if (patch.length === 0) return repository.treeOf(commit);
  const known = repository.patches.get(patch);
  if (known?.from === commit) return repository.treeOf(known.to);
  const env = { GIT_INDEX_FILE: join(repository.folder, `index-${randomUUID()}`) };
  try {
    await repository.text(["read-tree", commit], { env });
    const apply = ["apply", "--cached", "--whitespace=nowarn"];
    for (const args of [apply, [...apply, "--3way"]]) {
      if ((await repository.attempt(args, { env, input: patch })).code !== 0) continue;
      return (await repository.text(["write-tree"], { env })).trim();
    }
    return undefined;
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

export type Merge = { commit: Sha; conflicts: string[] };

/** `theirs` merged into `ours`, with markers where they conflict. The result has `ours` as its only parent. */
export async function mergeInto(repository: Repository, ours: Sha, theirs: Sha, base: Sha): Promise<Merge> {
  // Our history is shallow, so both sides are copied onto the base, where git can find their common ancestor.
  const onBase = async (side: Sha): Promise<Sha> =>
    makeCommit(repository, {
      parents: [base],
      message: `${side}\n`,
      at: 0,
      writes: await changesBetween(repository, base, side),
    });
  const sides = await Promise.all([onBase(ours), onBase(theirs)]);
  const { code, stdout, stderr } = await repository.attempt([
    "merge-tree",
    "--write-tree",
    "-z",
    "--name-only",
    "--no-messages",
    ...sides,
  ]);
  if (code > 1)
    throw new Fault(`git could not merge the base: ${stderr.split("\n")[0]}`, {
      remedy: "Resolving conflicts needs git 2.38 or later.",
    });
  const [tree = "", ...conflicts] = stdout.toString().split("\0").filter(Boolean);
  const writes = await changesBetween(repository, ours, tree);
  return {
    commit: await makeCommit(repository, { parents: [ours], message: "The base, merged in\n", at: 0, writes }),
    conflicts,
  };
}
