import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Env, machineEnv, temporaryFolder } from "../rig/product.ts";

/** One line of the results. Without `met` it is a figure that has no target. */
export type Row = { what: string; measured: string; target?: string; met?: boolean };
export type Section = () => Promise<Row[]>;

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export const seconds = (value: number) => `${value.toFixed(2)} s`;

export async function inFolder<T>(work: (folder: string) => Promise<T>) {
  const folder = temporaryFolder();
  return work(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}

/** The wall time of a whole process. */
export async function timed(argv: string[], { cwd = ".", env = {} as Env, codes = [0] } = {}) {
  const started = performance.now();
  const child = spawn(argv[0], argv.slice(1), {
    cwd,
    env: { ...machineEnv(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      output += text;
    });
  }
  const [code] = await once(child, "close");
  if (!codes.includes(code)) throw new Error(`${argv.join(" ")} exited with ${code}:\n${output.slice(-3000)}`);
  return { seconds: (performance.now() - started) / 1000, output };
}

/** The peak resident memory of Node running a script, in MB. */
export function peakMemory(args: string[], options: Parameters<typeof timed>[1]) {
  return inFolder(async (folder) => {
    const [probe, answer] = [join(folder, "probe.mjs"), join(folder, "peak")];
    // The kernel's own mark for this program, since getrusage would count the parent's memory at the fork.
    const peak = '/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]';
    writeFileSync(
      probe,
      `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync(${JSON.stringify(answer)}, ${peak}));`,
    );
    await timed([process.execPath, "--import", pathToFileURL(probe).href, ...args], options);
    return Math.round(Number(readFileSync(answer, "utf8")) / 1024);
  });
}

export async function repeated(times: number, once: () => Promise<{ seconds: number }>) {
  return (await inTurns(times, { once })).once;
}

/** The median of each. They take turns, so that a slow spell of the machine falls on all alike. */
export async function inTurns<Name extends string>(
  times: number,
  rivals: Record<Name, () => Promise<{ seconds: number }>>,
) {
  const results = (Object.keys(rivals) as Name[]).map((name) => ({ name, all: [] as number[] }));
  for (let turn = 0; turn < times; turn++)
    for (const { name, all } of results) all.push((await rivals[name]()).seconds);
  return Object.fromEntries(results.map(({ name, all }) => [name, median(all)])) as Record<Name, number>;
}
