import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { promisify } from "node:util";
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
  const folder = resolve(options.cache, "agents", `${name.replace("@", "").replace("/", "-")}-${version}`);
  if (!existsSync(join(folder, "package.json"))) await install(agent.package, folder, options);
  if (agent.package.onNode) await checkNode(agent, folder);
  return folder;
}

/** The sandbox runs it on this same Node, where one too old would fail like the agent's own mistake. */
async function checkNode({ title }: Agent, folder: string): Promise<void> {
  const { engines } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const least = /^>=\s*(\d[\d.]*)$/.exec(engines?.node)?.[1];
  if (!least || process.versions.node.localeCompare(least, "en", { numeric: true }) >= 0) return;
  throw new Fault(`${title} needs Node ${least} or newer, and nightloop is running on Node ${process.versions.node}.`, {
    remedy: "Run nightloop on a newer Node, or set an older agent.version.",
  });
}

async function install({ name, version }: Package, folder: string, options: InstallOptions): Promise<void> {
  const agents = dirname(folder);
  options.log(`Installing ${name}@${version}`);
  let staging: string | undefined;
  try {
    await mkdir(agents, { recursive: true });
    await sweep(agents);
    staging = await mkdtemp(join(agents, ".staging-"));
    const unpacked = await download({ name, version }, staging, options.env);
    await openToAll(unpacked);
    // Of two processes that race, the second finds the folder there and whole.
    await rename(unpacked, folder).catch((error) => {
      if (!existsSync(join(folder, "package.json"))) throw error;
    });
  } catch (cause) {
    const message = messageOf(cause);
    throw new Fault(`Could not install ${name}@${version}: ${message}`, { remedy: remedyFor(message, agents), cause });
  } finally {
    if (staging) await rm(staging, { recursive: true, force: true });
  }
}

async function download({ name, version }: Package, staging: string, env: NodeJS.ProcessEnv): Promise<string> {
  // Not left to @actions/exec, which prints to stdout for each folder on PATH that it cannot read.
  const folders = (env.PATH ?? "").split(":").filter(isAbsolute);
  const npm = folders.map((folder) => join(folder, "npm")).find(existsSync);
  if (!npm) throw new Error("npm could not be run (it is not on PATH).");
  const kept = Object.entries(env).filter(
    ([key, value]) => value !== undefined && !SECRET.test(key) && !PROJECT.test(key),
  );
  // With a manifest and a prefix of its own, npm looks to no folder above for a project or its .npmrc.
  await writeFile(join(staging, "package.json"), "{}");
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--no-bin-links", "--loglevel=error"];
  // Optional dependencies are native add-ons, which only a lifecycle script could build.
  const args = ["install", `--prefix=${staging}`, "--install-strategy=nested", "--omit=optional", ...flags];
  const options = { cwd: staging, env: Object.fromEntries(kept), maxBuffer: 2 ** 24 };
  await promisify(execFile)(npm, [...args, `${name}@${version}`], options).catch(({ code, signal, stderr }) => {
    if (typeof code === "string") throw new Error(`npm could not be run (${code}).`);
    const lines = String(stderr)
      .split("\n")
      .map((line) => line.replace(/^npm (error|ERR!)/, "").trim());
    throw new Error(`npm exited with ${code ?? signal}. ${lines.filter(Boolean).slice(0, 3).join("; ")}`);
  });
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
  if (/npm could not be run/.test(message)) return "Put npm on PATH, for example with actions/setup-node.";
  if (/ETARGET|E404/.test(message)) return "Check agent.version in the contract, and that your npm registry has it.";
  if (/EBADPLATFORM/.test(message)) return "Use a Linux runner with glibc, on x64 or arm64.";
  if (/ENOSPC|EACCES|EROFS|ENOTDIR|ENOTEMPTY/.test(message))
    return `Make ${agents} an empty, writable folder with 1 GB free.`;
  return "Check that npm can reach its registry from this machine, then run again.";
}
