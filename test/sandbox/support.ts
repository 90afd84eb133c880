import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, onTestFinished } from "vitest";
import { openSandbox } from "../../src/sandbox/open.ts";
import type { Command, Engine, Mount, SandboxOptions, View } from "../../src/sandbox/types.ts";
import { has, run } from "../rig/tools.ts";

export const MIB = 2 ** 20;

export function onEachEngine(title: string, body: (engine: Engine) => void) {
  describe.skipIf(!has("docker"))(`${title}, on Docker`, () => body("docker"));
  describe.skipIf(!has("bwrap"))(`${title}, on bubblewrap`, () => body("bubblewrap"));
}

/** Its name holds everything that an engine's syntax for mounts treats as special. */
export function temporary(prefix = join(tmpdir(), 'nl a,b:"c-')) {
  const folder = mkdtempSync(prefix);
  onTestFinished(async () => void (await run("rm", ["-rf", folder])));
  return folder;
}

export function write(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  return folder;
}

export async function open(options: Partial<SandboxOptions>) {
  const warnings: string[] = [];
  const scratch = options.scratch ?? temporary();
  const sandbox = await openSandbox({ scratch, env: process.env, warn: (text) => warnings.push(text), ...options });
  onTestFinished(() => sandbox.close());
  return { sandbox, scratch, warnings, view: await sandbox.view([]) };
}

type More = Partial<Command> & { mounts?: Mount[] };

export async function sh(view: View, script: string, more: More = {}) {
  const output = { stdout: "", stderr: "" };
  const exit = await (await view.standBy(more.mounts ?? [])).run({
    argv: ["sh", "-c", script],
    env: {},
    timeoutMs: 60_000,
    ...more,
    onOutput(text, stream) {
      output[stream] += text;
      more.onOutput?.(text, stream);
    },
  });
  return { exit, ...output };
}

/** The output of a script whose every command must succeed. */
export async function outputOf(view: View, script: string, more: More = {}) {
  const { exit, stdout, stderr } = await sh(view, `set -e\n${script}`, more);
  if (exit.kind !== "exited" || exit.code !== 0) throw new Error(`${JSON.stringify(exit)}\n${stdout}${stderr}`);
  return stdout.trim();
}

/** Starts a script and resolves once it has printed something. */
export async function started(view: View, script: string, more: More = {}) {
  let onOutput = () => {};
  const printed = new Promise<void>((resolve) => {
    onOutput = resolve;
  });
  const result = sh(view, script, { ...more, onOutput });
  await Promise.race([printed, result]);
  return { result };
}

/** The command line of every process on the machine, those in sandboxes included. */
export async function commandLines() {
  return (await run("sh", ["-c", "cat /proc/[0-9]*/cmdline 2>/dev/null; true"], { maxBuffer: 64 * MIB })).stdout;
}

export function engineSocket() {
  return process.env.DOCKER_HOST?.replace("unix://", "") ?? "/var/run/docker.sock";
}

/** The containers and volumes that a process owns. */
export async function heldBy(pid: number | undefined) {
  const list = async (args: string[], field: string) => {
    const { stdout } = await run("docker", [...args, `--format={{.${field}}} {{.Label "nightloop.owner"}}`]);
    return stdout.split("\n").flatMap((line) => (line.includes(`_${pid}_`) ? line.split(" ", 1) : []));
  };
  return { containers: await list(["ps", "--all"], "Names"), volumes: await list(["volume", "ls"], "Name") };
}
