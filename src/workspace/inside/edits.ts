import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, writeFileSync } from "node:fs";
import { scopeRule } from "../../contract/scope.ts";
import { REPO } from "../../sandbox/types.ts";
import { MOST_CHANGE_BYTES } from "../../task/limits.ts";
import { fields, freshGit, type Git, gitWith, laidCommit, onDisk, raw, readable } from "./git.ts";
import { BASELINE, type Baseline, IN, type Rewrites } from "./protocol.ts";

/** No `stats` means the path is gone. */
export type Edit = { path: string; stats: Stats | undefined; isNew: boolean; isSubmodule: boolean };

/** By-products that nobody means to commit, in projects that forgot to ignore them. */
const LITTER = ["node_modules/", "__pycache__/", "*.pyc", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/"];

const OUTPUT_FOLDER =
  /(^|\/)(\.[^/]+|node_modules|venv|vendor|coverage|htmlcov|te?mp|dist|build|out|target|logs?|[^/]*(cache_*|reports?|results|\.egg-info))\/$/i;
const MOST_ITEMISED = 500;

type Tracked = Map<string, { mode: string; blob: string }>;

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(onDisk(path));
  } catch {
    return undefined;
  }
}

function trackedFiles(git: Git): Tracked {
  const rows = fields(git(["ls-files", "-z", "--stage"]));
  return new Map(rows.map((row) => [row.slice(50), { mode: row.slice(0, 6), blob: row.slice(7, 47) }]));
}

function status(git: Git, untracked: "all" | "normal"): { path: string; code: string }[] {
  const rows = fields(
    git([
      "--no-optional-locks",
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--ignore-submodules=all",
      `-u${untracked}`,
    ]),
  );
  return rows.map((row) => ({ code: row.slice(0, 2), path: row.slice(3) }));
}

/** A file's mode and git's name for its bytes, unconverted. */
function digestOf(path: string): string {
  const stats = statOf(path);
  if (!stats || !(stats.isFile() || stats.isSymbolicLink()) || stats.size > 10 * MOST_CHANGE_BYTES)
    return `size ${stats?.size}`;
  const mode = stats.isSymbolicLink() ? "120000" : stats.mode & 0o100 ? "100755" : "100644";
  try {
    const content = stats.isFile() ? readFileSync(onDisk(path)) : readlinkSync(onDisk(path), "buffer");
    return `${mode} ${createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex")}`;
  } catch {
    return "unreadable";
  }
}

/** Nothing for a submodule that is untouched, whether or not `setup` checked it out. */
function submoduleDigest(path: string, commit: string): string | undefined {
  if (!statOf(path)?.isDirectory()) return "gone";
  if (!existsSync(onDisk(`${path}/.git`))) return readdirSync(onDisk(path)).join("/") || undefined;
  try {
    const git = gitWith({}, `${REPO}/${readable(path)}`);
    const state = git(["rev-parse", "HEAD"]).trim() + git(["status", "--porcelain"]) + git(["diff", "HEAD"]);
    return state === commit ? undefined : createHash("sha1").update(state).digest("hex");
  } catch {
    return "unreadable";
  }
}

function changedSubmodules(tracked: Tracked): [path: string, digest: string][] {
  return [...tracked].flatMap(([path, { mode, blob }]): [string, string][] => {
    const digest = mode === "160000" ? submoduleDigest(path, blob) : undefined;
    return digest === undefined ? [] : [[path, digest]];
  });
}

/** An agent may have its own files to add to a folder that a command made, unless that is plainly one of output. */
function filesToItemise(git: Git, path: string): string[] {
  if (!path.endsWith("/") || OUTPUT_FOLDER.test(path)) return [];
  const files = fields(git(["ls-files", "-z", "--others", "--exclude-standard", "--", `:(literal)${readable(path)}`]));
  return files.length <= MOST_ITEMISED ? files : [];
}

/** Files written again with the same bytes count too: built from changed source, they would differ. */
export function survey(since: number): Rewrites {
  const { git } = freshGit(laidCommit() ?? "");
  const tracked = trackedFiles(git);
  const rows = status(git, "normal");
  const created = rows.filter(({ code }) => code === "??").map(({ path }) => path);
  const touched = [...tracked]
    .filter(([path, { mode }]) => mode !== "160000" && (statOf(path)?.mtimeMs ?? 0) > since)
    .map(([path]) => path);
  const modified = new Set([...rows.filter(({ code }) => code !== "??").map(({ path }) => path), ...touched]);
  return {
    created: [...created, ...created.flatMap((path) => filesToItemise(git, path))].map(readable),
    modified: [
      ...[...modified].map((path): [string, string] => [path, digestOf(path)]),
      ...changedSubmodules(tracked),
    ].map(([path, digest]) => [readable(path), digest]),
  };
}

export function readBaseline(): Baseline {
  return JSON.parse(readFileSync(`${IN}/${BASELINE}`, "utf8"));
}

/** How the work tree differs from the baseline, whatever was committed, staged or left lying, less the rewrites. */
export function findEdits({ commit, rewrites, scope }: Baseline): { git: Git; edits: Edit[] } {
  const { git, folder } = freshGit(commit);
  const excluded = rewrites.created
    .filter((path) => !path.includes("\n"))
    .map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  writeFileSync(`${folder}/info/exclude`, [...LITTER, ...excluded].join("\n"));
  const tracked = trackedFiles(git);
  const rewritten = new Map<string, string[]>();
  for (const [path, digest] of rewrites.modified)
    rewritten.set(raw(path), [...(rewritten.get(raw(path)) ?? []), digest]);
  const whyNot = scopeRule(scope);

  const isAgents = (path: string): boolean => {
    const entry = tracked.get(path);
    if (!entry) return true;
    // Out of scope, a rewrite cannot be told from an edit and neither could be published. In scope, the edit is work.
    if (rewritten.has(path) && whyNot(readable(path))) return false;
    return ![`${entry.mode} ${entry.blob}`, ...(rewritten.get(path) ?? [])].includes(digestOf(path));
  };
  const rows = status(git, "all");
  const gone = new Set(rows.filter(({ code }) => code[1] === "D").map(({ path }) => path));
  const listed = rows.flatMap(({ path }) => (path.endsWith("/") ? filesOfNested(folder, path) : [path]));
  const files = [...new Set([...listed, ...forcedIn(tracked)])].filter(
    (path) => tracked.get(path)?.mode !== "160000" && isAgents(path),
  );
  const submodules = changedSubmodules(tracked).filter(([path, digest]) => !rewritten.get(path)?.includes(digest));
  const edits = [
    ...files.map((path) => ({
      path,
      stats: gone.has(path) ? undefined : statOf(path),
      isNew: !tracked.has(path),
      isSubmodule: false,
    })),
    ...submodules.map(([path]) => ({ path, stats: undefined, isNew: false, isSubmodule: true })),
  ];
  return { git, edits };
}

/** Git stops at a folder with a .git of its own, but its files are as much the agent's work as any. */
function filesOfNested(gitDirectory: string, folder: string): string[] {
  const root = `${REPO}/${readable(folder)}`;
  const git = gitWith({ GIT_DIR: gitDirectory, GIT_WORK_TREE: root, GIT_INDEX_FILE: `${gitDirectory}/no-index` }, root);
  const paths = fields(git(["ls-files", "-z", "--others", "--exclude-standard"])).map((path) => folder + path);
  return paths.flatMap((path) => (path.endsWith("/") ? filesOfNested(gitDirectory, path) : [path]));
}

/** Ignored files that the agent added on purpose, with `git add --force`. */
function forcedIn(tracked: Tracked): string[] {
  try {
    const paths = fields(gitWith({})(["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached"]));
    return paths.filter(
      (path) => !tracked.has(path) && statOf(path)?.isFile() && !/(^|\/)(node_modules|__pycache__)\//.test(path),
    );
  } catch {
    return [];
  }
}
