import { readFileSync } from "node:fs";
import { mkdir, statfs } from "node:fs/promises";
import { join } from "node:path";
import type { Proxy as HostProxy } from "../proxy/types.ts";
import { writeOpenFile } from "../sandbox/host.ts";
import { type Exit, type Mount, type Standby, TOOLS, type View } from "../sandbox/types.ts";
import { Fault } from "../task/fault.ts";
import { elapsed, tail } from "../task/words.ts";
import { IN, type Job, OUT, PROGRAM } from "./inside/protocol.ts";
import type { Site } from "./site.ts";
import { type OnLine, Transcript } from "./transcript.ts";
import { openWaysOut, type ProxyOrder, type WaysOut } from "./ways-out.ts";

const LEAST_FREE_BYTES = 2 ** 20;

export type Order<T> = {
  job: Job;
  /** Files to put in IN. */
  inputs?: Record<string, Buffer | string | undefined>;
  /** Absent: no way out at all. */
  proxy?: ProxyOrder | undefined;
  /** Whether it may reach the services of `sandbox.ports`, which `sandbox.reset` clears first. */
  services?: boolean;
  timeoutMs: number;
  /** Ends the job early. Absent: the run's own signal does, and its Interruption is thrown. */
  signal?: AbortSignal;
  /** Absent: output goes to the full log. */
  onLine?: OnLine;
  onStart?: (live: { out: string; proxy: HostProxy | undefined; began: () => boolean }) => void;
  /** Reads what is wanted from OUT. */
  collect: (out: string) => Promise<T>;
};

export type Ran<T> = {
  exit: Exit;
  /** Whether the sandbox got as far as the command. */
  began: boolean;
  /** The end of both streams, as they came. */
  output: string;
  seconds: number;
  hosts: { used: string[]; refused: string[] };
  collected: T;
};

/** A new sandbox that waits for its one job, and the folder that holds its IN and OUT until the view ends. */
export type Booth = { standby: Standby; folder: string };

let program: Buffer | undefined;

export async function openBooth(view: View, mounts: readonly Mount[] = []): Promise<Booth> {
  const folder = view.exchange();
  const own = [
    { source: join(folder, "in"), target: IN },
    { source: join(folder, "out"), target: OUT, writable: true },
  ];
  await Promise.all(own.map(({ source }) => mkdir(source)));
  return { standby: await view.standBy([...own, ...mounts]), folder };
}

export async function runJob<T>(site: Site, { standby, folder }: Booth, order: Order<T>): Promise<Ran<T>> {
  const [input, out] = [join(folder, "in"), join(folder, "out")];
  program ??= readFileSync(new URL(`./${PROGRAM}`, import.meta.url));
  for (const [name, content] of Object.entries({ [PROGRAM]: program, ...order.inputs }))
    if (content !== undefined) writeOpenFile(join(input, name), content, 0o755);
  const ways = await openWaysOut(site, input, order.proxy, order.services ? site.contract.sandbox.ports : []);
  const transcript = new Transcript(order.onLine ?? ((line: string): void => site.log.detail(line)));
  order.onStart?.({ out, proxy: ways.proxy, began: () => transcript.began });
  const started = performance.now();
  const exit = await standby
    .run({
      argv: [`${TOOLS}/node`, `${IN}/${PROGRAM}`],
      // Node takes longer to load these than to start, and with no way out there is nothing to trust.
      env: ways.bridges.length > 0 ? {} : { NODE_EXTRA_CA_CERTS: "" },
      path: [IN],
      stdin: JSON.stringify(completed(site, order, ways)),
      timeoutMs: order.timeoutMs,
      signal: order.signal ?? site.signal,
      onOutput: (text, stream) => transcript.write(text, stream),
    })
    .finally(ways.close);
  const seconds = (performance.now() - started) / 1000;
  transcript.end();
  if (!order.signal) site.signal.throwIfAborted();
  if (exit.kind === "exited") await requireSoundExit(site, transcript);
  const { began, output } = transcript;
  const hosts = ways.proxy?.hosts() ?? { used: [], refused: [] };
  return { exit, began, output, seconds, hosts, collected: await order.collect(out) };
}

/** The job with what the contract and its ways out add to it. */
function completed({ contract: { sandbox } }: Site, { job, services }: Order<unknown>, ways: WaysOut): Job {
  const run = job.run && {
    ...job.run,
    before: services ? sandbox.reset : undefined,
    env: { CI: "true", ...ways.env, ...sandbox.env, ...job.run.env },
  };
  return { ...job, bridges: ways.bridges, run };
}

/** An exit code means nothing if the disk was full, or the command never began. */
async function requireSoundExit(site: Site, transcript: Transcript): Promise<void> {
  // A command that is to blame for a full disk does not exit: it is stopped as over its limit.
  const { bavail, bsize, blocks } = await statfs(site.scratch);
  if (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) throw new Error(`No space left on device under ${site.cache}`);
  if (transcript.began) return;
  throw new Fault(`The sandbox could not be made ready: ${tail(transcript.output.trim(), 2000)}`, {
    remedy: "Check the free disk space, and any sandbox settings in the contract.",
  });
}

/** A command for an agent's PATH that runs the program inside in one of its modes. */
export function tool(mode: string): string {
  return `#!/bin/sh\nexec ${TOOLS}/node ${IN}/${PROGRAM} ${mode} "$@"\n`;
}

export function succeeded(exit: Exit): boolean {
  return exit.kind === "exited" && exit.code === 0;
}

export function describeExit(exit: Exit, timeoutMs: number): string {
  if (exit.kind === "exited") return `exit ${exit.code}`;
  if (exit.kind === "timed-out") return `timed out after ${elapsed(timeoutMs / 1000)}`;
  return exit.kind === "over-limit" ? `passed the sandbox's ${exit.limit} limit` : "was stopped";
}
