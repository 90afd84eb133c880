import { chmod, mkdtemp, readFile, rm, statfs, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openProxy } from "../proxy/open.ts";
import type { Proxy as HostProxy, ProxyOptions } from "../proxy/types.ts";
import { type Exit, type Mount, TOOLS, type View } from "../sandbox/types.ts";
import { Fault } from "../task/fault.ts";
import { lineSplitter } from "../task/log.ts";
import { elapsed, tail } from "../task/words.ts";
import { type Forward, forward } from "./forward.ts";
import { IN, type Job, OUT, PROGRAM, PROXY_PORT, PROXY_SOCKET, STARTED } from "./inside/protocol.ts";
import type { Site } from "./site.ts";

export const PROXY_URL = `http://127.0.0.1:${PROXY_PORT}`;
const OUTPUT_KEPT = 2_000_000;
const LEAST_FREE_BYTES = 2 ** 20;

export type Order<T> = {
  job: Job;
  /** Files to put in IN. */
  inputs?: Record<string, Buffer | string | undefined>;
  mounts?: Mount[];
  /** Absent: no way out at all. */
  proxy?: Pick<ProxyOptions, "hosts" | "alsoHosts" | "model" | "onHalt"> | undefined;
  /** Whether it may reach the services of `sandbox.ports`, which `sandbox.reset` clears first. */
  services?: boolean;
  timeoutMs: number;
  /** Ends the job early. Absent: the run's own signal does, and its Interruption is thrown. */
  signal?: AbortSignal;
  /** Each line of output. Absent: it goes to the full log. */
  onLine?: (line: string, stream: "stdout" | "stderr") => void;
  onStart?: (live: { out: string; proxy: HostProxy | undefined; began: () => boolean }) => void;
  /** Reads what is wanted from OUT, before it is deleted. */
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

let program: Promise<Buffer> | undefined;

/** Runs one job in a new sandbox on the view. */
export async function runJob<T>(site: Site, view: View, order: Order<T>): Promise<Ran<T>> {
  const { sandbox } = site;
  const ports = order.services ? site.contract.sandbox.ports : [];
  program ??= readFile(new URL("./inside.js", import.meta.url));
  // A socket's path may have only 107 bytes, which the cache folder could use up.
  const [input, out, sockets] = await Promise.all([
    sandbox.exchange(),
    sandbox.exchange(),
    (order.proxy || ports.length > 0) && mkdtemp(join(tmpdir(), "nightloop-")),
  ]);
  let proxy: HostProxy | undefined;
  const forwards: Forward[] = [];
  try {
    for (const [name, content] of Object.entries({ [PROGRAM]: await program, ...order.inputs })) {
      if (content === undefined) continue;
      await writeFile(join(input, name), content);
      await chmod(join(input, name), 0o755);
    }
    const mounts = [
      { source: input, target: IN },
      { source: out, target: OUT, writable: true },
      ...(order.mounts ?? []),
    ];
    const job = { ...order.job };
    if (order.proxy && sockets) {
      const socket = join(sockets, "proxy");
      proxy = await openProxy({ ...order.proxy, socket, env: site.env });
      mounts.push({ source: socket, target: PROXY_SOCKET });
      job.bridges = [...(job.bridges ?? []), { port: PROXY_PORT, socket: PROXY_SOCKET }];
    }
    for (const port of sockets ? ports : []) {
      const [source, target] = [join(sockets || "", String(port)), `/nightloop/port-${port}.sock`];
      forwards.push(await forward(source, port));
      mounts.push({ source, target });
      job.bridges = [...(job.bridges ?? []), { port, socket: target }];
    }
    if (job.run && order.services) job.run = { ...job.run, before: site.contract.sandbox.reset };
    if (job.run)
      job.run = {
        ...job.run,
        env: { CI: "true", ...(proxy && PROXY_ENV), ...site.contract.sandbox.env, ...job.run.env },
      };

    let output = "";
    let began = false;
    const onLine = order.onLine ?? ((line: string): void => site.log.detail(line));
    const lines = {
      stdout: lineSplitter((line) => onLine(line, "stdout")),
      stderr: lineSplitter((line) => onLine(line, "stderr")),
    };
    const started = performance.now();
    order.onStart?.({ out, proxy, began: () => began });
    const exit = await view.run({
      argv: [`${TOOLS}/node`, `${IN}/${PROGRAM}`],
      // Node takes longer to load these than to start, and with no way out there is nothing to trust.
      env: proxy || ports.length > 0 ? {} : { NODE_EXTRA_CA_CERTS: "" },
      path: [IN],
      mounts,
      stdin: JSON.stringify(job),
      timeoutMs: order.timeoutMs,
      signal: order.signal ?? site.signal,
      onOutput: (piece, stream) => {
        // Said on the stream and not in a file, which the command could delete to pass its failure off as ours.
        const text = began ? piece : piece.replace(STARTED, "");
        began ||= text !== piece;
        output = output.length > 2 * OUTPUT_KEPT ? output.slice(-OUTPUT_KEPT) + text : output + text;
        lines[stream].write(text);
      },
    });
    const seconds = (performance.now() - started) / 1000;
    lines.stdout.end();
    lines.stderr.end();
    await proxy?.close();
    if (!order.signal) site.signal.throwIfAborted();
    // A command that is to blame for a full disk was stopped as over its limit. Any other's result means nothing.
    const { bavail, bsize, blocks } = await statfs(site.scratch);
    if (exit.kind === "exited" && blocks > 0 && bavail * bsize < LEAST_FREE_BYTES)
      throw new Error(`No space left on device under ${site.cache}`);
    if (!began && exit.kind === "exited") {
      throw new Fault(`The sandbox could not be made ready: ${tail(output.trim(), 2000)}`, {
        remedy: "Check the free disk space, and any sandbox settings in the contract.",
      });
    }
    return {
      exit,
      began,
      output,
      seconds,
      hosts: proxy?.hosts() ?? { used: [], refused: [] },
      collected: await order.collect(out),
    };
  } finally {
    for (const each of forwards) each.close();
    await proxy?.close();
    await Promise.all([
      sandbox.remove(input),
      sandbox.remove(out),
      sockets && rm(sockets, { recursive: true, force: true }),
    ]);
  }
}

const PROXY_VARIABLES = Object.fromEntries(
  Object.entries({ HTTP_PROXY: PROXY_URL, HTTPS_PROXY: PROXY_URL, NO_PROXY: "localhost,127.0.0.1,::1" }).flatMap(
    ([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ],
  ),
);

// Yarn 2 and later read only their own.
const PROXY_ENV = { ...PROXY_VARIABLES, YARN_HTTP_PROXY: PROXY_URL, YARN_HTTPS_PROXY: PROXY_URL };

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
