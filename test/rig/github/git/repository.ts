import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export type Repository = ReturnType<typeof createRepository>;
export type GitObject = { oid: string; type: string; content: Buffer };
type Options = { input?: string | Buffer; env?: Record<string, string> };

const CONFIG = `
[http]
  receivepack = true
[uploadpack]
  allowAnySHA1InWant = true
  allowFilter = true
[receive]
  hideRefs = refs/pull
  fsckObjects = true
  autogc = false
[user]
  name = maintainer
  email = maintainer@example.com
`;

export function createRepository(defaultBranch: string) {
  const path = mkdtempSync(join(tmpdir(), "nightloop-github-"));
  // Nothing of the developer's own git set-up may apply.
  const env = { PATH: process.env.PATH, GIT_DIR: path, GIT_CONFIG_NOSYSTEM: "1" };

  function run(args: string[], options: Options = {}) {
    return spawnSync("git", args, {
      cwd: path,
      input: options.input,
      env: { ...env, ...options.env },
      maxBuffer: 2 ** 30,
    });
  }

  function git(args: string[], options?: Options) {
    const { status, stdout, stderr, error } = run(args, options);
    if (status !== 0) throw new Error(`git ${args.join(" ")}: ${stderr ?? error}`);
    return stdout.toString().replace(/\n$/, "");
  }

  /** For commands whose failure is an answer. */
  function ask(args: string[], options?: Options) {
    const { status, stdout } = run(args, options);
    return status === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
  }

  function refs() {
    const lines = git(["for-each-ref", "--format=%(refname) %(objectname)"]).split("\n").filter(Boolean);
    return new Map(lines.map((line) => line.split(" ") as [string, string]));
  }

  // What is named by a full SHA never changes, so one process is enough to learn it.
  const objects = new Map<string, GitObject>();
  const merges = new Map<string, string | undefined>();

  function object(expression: string): GitObject | undefined {
    if (objects.has(expression)) return objects.get(expression);
    const { stdout } = run(["cat-file", "--batch"], { input: `${expression}\n` });
    const end = stdout.indexOf("\n");
    const [, oid, type] = /^([\da-f]{40}) (\w+) \d+$/.exec(stdout.toString("utf8", 0, end)) ?? [];
    if (!oid || !type) return undefined;
    const result = { oid, type, content: stdout.subarray(end + 1, -1) };
    if (/^[\da-f]{40}\b/.test(expression)) objects.set(expression, result);
    return result;
  }

  /** The merged tree of two SHAs, unless they conflict. */
  function mergeTree(base: string, head: string) {
    if (!merges.has(base + head)) merges.set(base + head, ask(["merge-tree", "--write-tree", base, head]));
    return merges.get(base + head);
  }

  function changes(base: string, head: string) {
    const fields = git(["diff", "--name-status", "-z", "-M", `${base}...${head}`]);
    return [...fields.matchAll(/(?:R\d+\0[^\0]+|[A-Z])\0([^\0]+)\0/g)].map((match) => ({
      path: match[1] as string,
      letter: match[0].charAt(0),
    }));
  }

  git(["init", "--bare", "--template=", `--initial-branch=${defaultBranch}`]);
  appendFileSync(join(path, "config"), CONFIG);
  return {
    ...{ path, env, defaultBranch, git, ask, refs, object, mergeTree, changes },
    branch: (name: string) => ask(["show-ref", "--verify", "--hash", `refs/heads/${name}`]),
    mergeBase: (a: string, b: string) => ask(["merge-base", a, b]),
  };
}
