import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { REPO, TOOLS, VIEW } from "../../sandbox/types.ts";

// Kept beside the work tree, so that nothing done to its .git folder changes what is captured.
export const OBJECT_STORE = `${VIEW}/objects`;
export const INDEX = `${VIEW}/index`;
export const LAID = `${VIEW}/commit`;

/** The kernel stamps files from a clock that runs a few milliseconds behind. */
export const CLOCK_LAG_MS = 20;

/** Paths go in and out as latin1, which carries any bytes unharmed. */
export type Git = (args: string[], input?: string | Buffer) => string;

export function onDisk(path: string): Buffer {
  return Buffer.from(`${REPO}/${path}`, "latin1");
}

export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

export function raw(path: string): string {
  return Buffer.from(path).toString("latin1");
}

export function fields(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export function laidCommit(): string | undefined {
  return existsSync(LAID) ? readFileSync(LAID, "utf8") : undefined;
}

export function gitWith(env: Record<string, string>, cwd: string = REPO): Git {
  const clean = { PATH: TOOLS, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null", ...env };
  return (args, input = "") =>
    execFileSync(`${TOOLS}/git`, ["-c", "core.fsync=none", ...args], {
      cwd,
      env: clean,
      input: typeof input === "string" ? Buffer.from(input, "latin1") : input,
      maxBuffer: 1 << 29,
      stdio: "pipe",
    }).toString("latin1");
}

/** A git directory with no config and no hooks. It reads the view's objects and starts from a copy of its index. */
export function freshGit(head: string): { git: Git; folder: string } {
  const folder = bareFolder(head);
  copyIndex(folder);
  return { git: gitWith({ GIT_DIR: folder, GIT_WORK_TREE: REPO }), folder };
}

/** The same, but it writes to the view's own objects and index. */
export function viewGit(head: string): Git {
  const own = { GIT_OBJECT_DIRECTORY: OBJECT_STORE, GIT_INDEX_FILE: INDEX };
  return gitWith({ GIT_DIR: bareFolder(head), GIT_WORK_TREE: REPO, ...own });
}

function bareFolder(head: string): string {
  const folder = mkdtempSync("/tmp/nightloop-git-");
  writeGitDirectory(folder, head);
  writeFileSync(`${folder}/HEAD`, `${head}\n`);
  return folder;
}

export function writeGitDirectory(folder: string, head: string): void {
  for (const path of ["objects/info", "refs/heads", "info"]) mkdirSync(`${folder}/${path}`, { recursive: true });
  writeFileSync(`${folder}/objects/info/alternates`, `${OBJECT_STORE}\n`);
  writeFileSync(`${folder}/shallow`, `${head}\n`);
}

export function copyIndex(folder: string): void {
  if (!existsSync(INDEX)) return;
  // Writing over a layer's file would first copy the old one up.
  rmSync(`${folder}/index`, { force: true });
  copyFileSync(INDEX, `${folder}/index`);
  // Git tells from this time which files changed too soon after checkout for their own times to show it.
  const { atime, mtime } = statSync(INDEX);
  utimesSync(`${folder}/index`, atime, mtime);
}
