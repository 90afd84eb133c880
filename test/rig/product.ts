import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CACHE } from "./tools.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.js");
export const DUMMY_KEY = "dummy-model-key-0123456789";

export type Env = Record<string, string | undefined>;

/** What npm and Docker need on this machine, and nothing about any model or account. */
export function machineEnv(): Env {
  const wanted =
    /^(PATH|DOCKER_HOST|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(https?|no)_proxy|npm_config_registry|RUSTUP_HOME|PYENV_ROOT)$/i;
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => wanted.test(name))), HOME: homedir() };
}

export function temporaryFolder() {
  return mkdtempSync(join(tmpdir(), "nl-test-"));
}

/** A cache of its own, but for the agents, which take a while to install. */
export function cacheIn(folder: string) {
  const cache = join(folder, "cache");
  for (const path of [cache, join(CACHE, "agents")]) mkdirSync(path, { recursive: true });
  symlinkSync(join(CACHE, "agents"), join(cache, "agents"));
  return cache;
}

/** Starts the bundle that ships. */
export function startProduct(args: string[], { cwd = tmpdir(), env = {} as Env, entry = CLI } = {}) {
  const child = spawn(process.execPath, [entry, ...args], {
    cwd,
    env: { ...machineEnv(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const said = { stdout: "", stderr: "", output: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      said[name] += text;
      said.output += text;
    });
  }
  const finished = once(child, "close").then(([code]) => ({ code: code as number | null, ...said }));
  async function until(pattern: RegExp) {
    while (!pattern.test(said.output)) {
      if (child.exitCode !== null) throw new Error(`It ended without saying ${pattern}:\n${said.output}`);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
  return { child, finished, until };
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function gitIn(cwd: string) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"];
  return (...args: string[]) =>
    execFileSync("git", [...identity, ...args], {
      cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 28,
    }).replace(/\n$/, "");
}

/** A clone on disk with these files committed, and the means to run the CLI in it. */
export function makeProject(folder: string, files: Record<string, string | Buffer>) {
  const root = join(folder, "project");
  mkdirSync(root, { recursive: true });
  const git = gitIn(root);
  git("init", "-q", "-b", "main");
  function commit(more: Record<string, string | Buffer>) {
    writeFiles(root, more);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", "Change files");
  }
  commit(files);
  const cache = cacheIn(folder);
  const start = (args: string[], env: Env = {}) =>
    startProduct(args, { cwd: root, env: { NIGHTLOOP_CACHE: cache, ...env } });

  /** `try` on an issue with this body or, with none, on a task goal. */
  async function attempt(body: string | undefined, env: Env = {}, goal = "backlog") {
    if (body !== undefined) writeFileSync(join(folder, "issue.md"), body);
    const result = await start(
      ["try", goal, "--json", ...(body === undefined ? [] : ["--issue", join(folder, "issue.md")])],
      env,
    ).finished;
    const tried = result.stdout ? JSON.parse(result.stdout) : {};
    const beside = (name: string) => (tried.log ? readFileSync(join(dirname(tried.log), name), "utf8") : "");
    return { ...result, ...tried, text: beside("pull-request.md"), fullLog: beside("attempt.log") };
  }
  return {
    root,
    cache,
    git,
    commit,
    start,
    attempt,
    nightloop: (args: string[], env?: Env) => start(args, env).finished,
  };
}
