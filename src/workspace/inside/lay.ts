import { existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { REPO } from "../../sandbox/types.ts";
import {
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

const CONFIG = "[core]\n\tbare = false\n[user]\n\tname = nightloop\n\temail = nightloop@localhost\n[gc]\n\tauto = 0\n";

/** Touches only the paths that differ, so its cost follows the change and not the repository. */
export function lay({ commit, afresh }: NonNullable<Job["lay"]>): void {
  mkdirSync(`${OBJECT_STORE}/pack`, { recursive: true });
  const { folder } = freshGit(commit);
  const git = gitWith({
    GIT_DIR: folder,
    GIT_WORK_TREE: REPO,
    GIT_OBJECT_DIRECTORY: OBJECT_STORE,
    GIT_INDEX_FILE: INDEX,
  });
  if (existsSync(`${IN}/${OBJECTS}`)) git(["index-pack", "--stdin"], readFileSync(`${IN}/${OBJECTS}`));
  const before = laidCommit();
  if (before === undefined) git(["-c", "checkout.workers=0", "read-tree", "-u", "--reset", commit]);
  else update(git, before, commit, afresh?.modified.map(([path]) => raw(path)) ?? []);
  if (afresh) git(["clean", "-ffdxq", ...CACHES.flatMap((name) => ["-e", name])]);
  writeFileSync(LAID, commit);

  writeGitDirectory(`${REPO}/.git`, commit);
  writeFileSync(`${REPO}/.git/HEAD`, "ref: refs/heads/nightloop\n");
  writeFileSync(`${REPO}/.git/refs/heads/nightloop`, `${commit}\n`);
  if (before === undefined) writeFileSync(`${REPO}/.git/config`, CONFIG);
}

function update(git: Git, before: string, commit: string, rewritten: string[]): void {
  const changes = git(["diff-tree", "-r", "-z", "--no-renames", "--name-status", before, commit]);
  const written = new Set(rewritten);
  for (const [, status, path = ""] of changes.matchAll(/(\w)\0([^\0]+)\0/g)) {
    if (status === "D") remove(path);
    if (status === "D") written.delete(path);
    else written.add(path);
  }
  git(["read-tree", "-i", "--reset", commit]);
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
