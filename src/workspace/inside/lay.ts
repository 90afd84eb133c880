import { existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { REPO } from "../../sandbox/types.ts";
import {
  CLOCK_LAG_MS,
  copyIndex,
  fields,
  freshGit,
  type Git,
  gitWith,
  INDEX,
  LAID,
  laidCommit,
  OBJECT_STORE,
  onDisk,
  raw,
  viewGit,
  writeGitDirectory,
} from "./git.ts";
import { IN, type Job, OBJECTS, PATCH } from "./protocol.ts";

/** Installers and compilers check these against their inputs, so keeping them saves time and leaves nothing stale. */
const CACHES = [
  "node_modules",
  ".venv",
  "venv",
  ".tox",
  "target",
  "vendor",
  ".gradle",
  ".yarn",
  ".pnpm-store",
  ".bundle",
];

/** About a thousand files, which are worth waiting for. */
const LARGE_INDEX_BYTES = 100_000;

const CONFIG = "[core]\n\tbare = false\n[user]\n\tname = nightloop\n\temail = nightloop@localhost\n[gc]\n\tauto = 0\n";

/** Touches only the paths that differ, so its cost follows the change and not the repository. */
export function lay({ commit, afresh }: NonNullable<Job["lay"]>): void {
  mkdirSync(`${OBJECT_STORE}/pack`, { recursive: true });
  const git = viewGit(commit);
  if (existsSync(`${IN}/${OBJECTS}`)) git(["index-pack", "--stdin"], readFileSync(`${IN}/${OBJECTS}`));
  const before = laidCommit();
  if (before === undefined) git(["-c", "checkout.workers=0", "read-tree", "-u", "--reset", commit]);
  else update(git, before, commit, afresh?.modified.map(([path]) => raw(path)) ?? []);
  if (afresh) git(["clean", "-ffdxq", ...CACHES.flatMap((name) => ["-e", name])]);
  writeFileSync(LAID, commit);

  writeGitDirectory(`${REPO}/.git`, commit);
  copyIndex(`${REPO}/.git`);
  writeFileSync(`${REPO}/.git/HEAD`, "ref: refs/heads/nightloop\n");
  writeFileSync(`${REPO}/.git/refs/heads/nightloop`, `${commit}\n`);
  if (before === undefined) writeFileSync(`${REPO}/.git/config`, CONFIG);
}

/**
 * Git cannot trust the times of files written in the same second as its index, and reads them all at every command.
 * Writing the index again in a later second spares each sandbox on this layer that.
 */
export async function settleIndex(): Promise<void> {
  const { size, mtimeMs } = statSync(INDEX);
  const nextSecond = (Math.floor(mtimeMs / 1000) + 1) * 1000 + CLOCK_LAG_MS;
  if (Date.now() < nextSecond && size < LARGE_INDEX_BYTES) return;
  await sleep(Math.max(0, nextSecond - Date.now()));
  viewGit(laidCommit() ?? "")(["update-index", "-q", "--ignore-submodules", "--refresh", "--force-write-index"]);
}

function update(git: Git, before: string, commit: string, rewritten: string[]): void {
  const changes = git(["diff-tree", "-r", "-z", "--no-renames", before, commit]);
  const written = new Set(rewritten);
  const [removals, additions]: [string[], string[]] = [[], []];
  for (const [, mode, blob, status, path = ""] of changes.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g)) {
    (status === "D" ? removals : additions).push(`${mode} ${blob}\t${path}\0`);
    if (status === "D") {
      remove(path);
      written.delete(path);
    } else written.add(path);
  }
  // Removals go first, since a file may give way to a folder of the same name.
  git(["update-index", "-z", "--index-info"], [...removals, ...additions].join(""));
  // A rewritten file may be tracked on the base alone.
  const tracked = rewritten.length > 0 ? new Set(fields(git(["ls-files", "-z"]))) : written;
  git(
    ["checkout-index", "-f", "-u", "-z", "--stdin"],
    [...written].map((path) => (tracked.has(path) ? `${path}\0` : "")).join(""),
  );
}

function remove(path: string): void {
  rmSync(onDisk(path), { force: true, recursive: true });
  try {
    for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) rmdirSync(onDisk(folder));
  } catch {
    // The first folder that still holds something ends the climb.
  }
}

export function applyCheckpoint(): void {
  const { git } = freshGit(laidCommit() ?? "");
  const patch = readFileSync(`${IN}/${PATCH}`);
  // Through the index, so that line endings convert as in a checkout and rewritten files are no obstacle.
  git(["apply", "--cached", "--whitespace=nowarn"], patch);
  const tree = git(["write-tree"]).trim();
  update(git, laidCommit() ?? "", tree, []);
  // So that new files show in the agent's `git diff`, and ignored ones that it forced in are captured again.
  const added = git([
    "diff-tree",
    "-r",
    "-z",
    "--name-only",
    "--no-renames",
    "--diff-filter=A",
    laidCommit() ?? "",
    tree,
  ]);
  if (added)
    gitWith({ GIT_LITERAL_PATHSPECS: "1" })(
      ["add", "--intent-to-add", "--force", "--pathspec-file-nul", "--pathspec-from-file=-"],
      added,
    );
}
