import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const CACHE = join(homedir(), ".cache", "nightloop-test");
const POSTGRES = "/usr/lib/postgresql";

/** Each tool by the name of its command. */
const SOURCES = {
  bwrap: { apt: "bubblewrap" },
  docker: { apt: "docker.io" },
  dockerd: { apt: "docker.io" },
  mmdebstrap: { apt: "mmdebstrap" },
  "git-lfs": { apt: "git-lfs" },
  ip: { apt: "iproute2" },
  chromium: { apt: "chromium" },
  initdb: { apt: "postgresql" },
  cargo: { apt: "cargo" },
  act: { conda: true },
  actionlint: { conda: true },
  shellcheck: { conda: true },
} as const;

/** Whole installs from conda-forge, which tests copy to where a hosted runner keeps them. */
const TOOLCHAINS = { go: ["go-nocgo"], python3: ["python=3.13", "pip"], uv: ["uv"] };

export type Tool = keyof typeof SOURCES;
export type Missing = { missing: string };
export type Found = { path: string } | Missing;

export const run = promisify(execFile);

/** For `describe.skipIf`: whether the global setup got a tool. "docker" means an engine that answers. */
export function has(tool: Tool): boolean {
  const missing = process.env.NIGHTLOOP_TEST_MISSING?.split(",") ?? [];
  return !missing.includes(tool) && find(tool) !== undefined;
}

/** What was found. Without it the test is skipped, where skipping is allowed. */
export function orSkip<T extends object>(found: T | Missing, context: { skip(note: string): never }): T {
  if (!("missing" in found)) return found;
  if (process.env.NIGHTLOOP_TEST_ALL === "1") throw new Error(found.missing);
  return context.skip(found.missing);
}

/** Finds a tool or installs it, and puts its folder on this process's PATH. */
export async function need(tool: Tool): Promise<Found> {
  const present = find(tool);
  const found = present ? { path: present } : await exclusively("install", () => install(tool));
  if ("path" in found && !pathFolders().includes(dirname(found.path))) {
    process.env.PATH = [...pathFolders(), dirname(found.path)].join(delimiter);
  }
  return found;
}

/** A toolchain's folder, installed when a test first asks for it. PATH is left alone. */
export async function toolchain(name: keyof typeof TOOLCHAINS): Promise<Found> {
  const path = join(CACHE, `toolchain-${name}`);
  const args = ["create", "-y", "-q", "-p", path, "-c", "conda-forge", ...TOOLCHAINS[name]];
  return exclusively(`toolchain-${name}`, async () => {
    const done = join(path, "installed");
    if (existsSync(done)) return { path };
    if (!find("micromamba")) return { missing: `${name} comes from conda-forge. Install micromamba.` };
    console.error(`Installing ${name} from conda-forge into ${path}.`);
    await rm(path, { recursive: true, force: true });
    await run("micromamba", args);
    await writeFile(done, "");
    return { path };
  });
}

/** The words to put before a command to run it as root, if that can be done without a password. */
export async function asRoot(): Promise<string[] | undefined> {
  if (process.getuid?.() === 0) return [];
  return run("sudo", ["-n", "true"]).then(
    () => ["sudo", "-n"],
    () => undefined,
  );
}

/** Several test runs may share a machine, and so the cache. */
export async function exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
  await mkdir(CACHE, { recursive: true });
  const lock = join(CACHE, `${name}.lock`);
  for (;;) {
    try {
      await writeFile(lock, String(process.pid), { flag: "wx" });
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      await sleep(200);
      const holder = await readFile(lock, "utf8").catch(() => undefined);
      if (holder !== undefined && !existsSync(`/proc/${holder}/stat`)) await rm(lock, { force: true });
    }
  }
  return work().finally(() => rm(lock, { force: true }));
}

async function install(tool: Tool): Promise<Found> {
  const source = SOURCES[tool];
  const command =
    "apt" in source ? `sudo apt-get install ${source.apt}` : `micromamba ${condaArguments(tool).join(" ")}`;
  let failure = "";
  try {
    if (!find(tool)) await ("apt" in source ? fromApt(source.apt) : fromConda(tool));
  } catch (error) {
    failure = ` (${String(error).trim().split("\n").at(-1)})`;
  }
  const path = find(tool);
  return path ? { path } : { missing: `${tool} is not installed${failure}. Run: ${command}` };
}

async function fromApt(name: string): Promise<void> {
  const root = await asRoot();
  if (!root || !find("apt-get")) return;
  console.error(`Installing ${name} with apt-get.`);
  const apt = [...root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"];
  await run("env", [...apt, "update"]);
  await run("env", [...apt, "install", "-y", "--no-install-recommends", name]);
}

async function fromConda(tool: Tool): Promise<void> {
  if (!find("micromamba")) return;
  console.error(`Installing ${tool} from conda-forge into ${join(CACHE, tool)}.`);
  await rm(join(CACHE, tool), { recursive: true, force: true });
  await run("micromamba", condaArguments(tool));
}

function condaArguments(tool: Tool): string[] {
  return ["create", "-y", "-q", "-p", join(CACHE, tool), "-c", "conda-forge", tool];
}

function pathFolders(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter(Boolean);
}

function find(name: string): string | undefined {
  // Debian keeps PostgreSQL's server programs off PATH, in a folder for each version.
  const postgres = existsSync(POSTGRES) ? readdirSync(POSTGRES).map((version) => join(POSTGRES, version, "bin")) : [];
  const folders = [...pathFolders(), "/usr/sbin", "/sbin", join(CACHE, name, "bin"), ...postgres];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
