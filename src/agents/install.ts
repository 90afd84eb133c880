import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { BadInput, Fault, messageOf } from "../task/fault.ts";
import type { Agent } from "./types.ts";

/** `INPUT_` and `ACTIONS_` hold the action's inputs and the runner's own tokens. */
const SECRET = /^((NIGHTLOOP|INPUT|ACTIONS|ANTHROPIC|OPENAI|CODEX|CLAUDE)_.*|(GITHUB|GH)_(\w+_)?TOKEN|.*_API_KEY)$/i;
/** What `npm run` and `npx` pass down about the project they were started in. */
const PROJECT = /^npm_(config_(local_prefix|workspaces?|global|location|dry_run)$|package_|lifecycle_)/i;
const ABANDONED_MS = 24 * 3_600_000;

export type InstallOptions = { cache: string; env: NodeJS.ProcessEnv; log: (line: string) => void };
type Package = NonNullable<Agent["package"]>;

/** The folder that holds the agent's binaries. A `command` agent has none. */
export async function installAgent(agent: Agent, options: InstallOptions): Promise<string | undefined> {
  if (!agent.package) return undefined;
  const { name, version } = agent.package;
  // A range would be cached for ever, and npm reads other text as a URL or a path.
  if (!/^\d+\.\d+\.\d+(-[\w.-]+)?$/.test(version)) {
    throw new BadInput(`${agent.title} does not name an exact version.`, {
      remedy: "Set agent.version to one such as 1.2.3, or leave it out.",
    });
  }
  const agents = resolve(options.cache, "agents");
  const folder = join(agents, `${name.replace("@", "").replace("/", "-")}-${version}`);
  if (existsSync(join(folder, "package.json"))) return folder;

  options.log(`Installing ${name}@${version}`);
  let staging: string | undefined;
  try {
    await mkdir(agents, { recursive: true });
    await sweep(agents);
    staging = await mkdtemp(join(agents, ".staging-"));
    const unpacked = await download(agent.package, staging, options.env);
    await openToAll(unpacked);
    // Of two processes that race, the second finds the folder there and whole.
    await rename(unpacked, folder).catch((error) => {
      if (!existsSync(join(folder, "package.json"))) throw error;
    });
    return folder;
  } catch (cause) {
    const message = messageOf(cause);
    throw new Fault(`Could not install ${name}@${version}: ${message}`, { remedy: remedyFor(message, agents), cause });
  } finally {
    if (staging) await rm(staging, { recursive: true, force: true });
  }
}

async function download({ name, version }: Package, staging: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { getExecOutput } = await import("@actions/exec");
  const kept = Object.entries(env).filter(
    ([key, value]) => value !== undefined && !SECRET.test(key) && !PROJECT.test(key),
  );
  // With a manifest and a prefix of its own, npm looks to no folder above for a project or its .npmrc.
  await writeFile(join(staging, "package.json"), "{}");
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--no-bin-links", "--loglevel=error"];
  const { exitCode, stderr } = await getExecOutput(
    "npm",
    ["install", `--prefix=${staging}`, "--install-strategy=nested", ...flags, `${name}@${version}`],
    { cwd: staging, env: Object.fromEntries(kept) as Record<string, string>, silent: true, ignoreReturnCode: true },
  );
  if (exitCode !== 0) {
    const lines = stderr.split("\n").map((line) => line.replace(/^npm (error|ERR!)/, "").trim());
    throw new Error(`npm exited with ${exitCode}. ${lines.filter(Boolean).slice(0, 3).join("; ")}`);
  }
  return join(staging, "node_modules", name);
}

/** The sandbox's user is not the one who installs. */
async function openToAll(folder: string): Promise<void> {
  await chmod(folder, 0o755);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await openToAll(path);
    else if (entry.isFile()) await chmod(path, (await stat(path)).mode & 0o100 ? 0o755 : 0o644);
  }
}

/** An install that was killed leaves hundreds of megabytes behind. */
async function sweep(agents: string): Promise<void> {
  for (const name of (await readdir(agents)).filter((entry) => entry.startsWith(".staging-"))) {
    const path = join(agents, name);
    const found = await stat(path).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > ABANDONED_MS) await rm(path, { recursive: true, force: true });
  }
}

function remedyFor(message: string, agents: string): string {
  if (/Unable to locate executable/.test(message)) return "Put npm on PATH, for example with actions/setup-node.";
  if (/ETARGET|E404/.test(message)) return "Check agent.version in the contract, and that your npm registry has it.";
  if (/EBADPLATFORM/.test(message)) return "Use a Linux runner with glibc, on x64 or arm64.";
  if (/ENOSPC|EACCES|EROFS|ENOTDIR|ENOTEMPTY/.test(message))
    return `Make ${agents} an empty, writable folder with 1 GB free.`;
  return "Check that npm can reach its registry from this machine, then run again.";
}
