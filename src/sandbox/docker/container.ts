import type { Socket } from "node:net";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { Fault } from "../../task/fault.ts";
import type { Box } from "../driver.ts";
import type { Api } from "./api.ts";

const KILL_MS = 30_000;
const FRAME_HEADER_BYTES = 8;
/** As the CLI ends when the engine will not start a container. */
const REFUSED = 125;

export function engineFault(what: string): Fault {
  return new Fault(what, { remedy: "Check the Docker engine and its log (journalctl -u docker), then run again." });
}

/** A container that the engine refuses is a box too: it gives the reason on stderr, and ends. */
export async function startContainer(api: Api, name: string, configuration: object, dispose: () => void): Promise<Box> {
  const path = `/containers/${name}`;
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const abandoned = new AbortController();
  const created = await api.call("POST", `/containers/create?name=${name}`, { body: configuration });
  const attached = created.ok ? await api.attach(name) : created;
  const connection = attached.ok ? stdin.pipe(attached.body) : undefined;
  const drained = connection && relay(connection, stdout, stderr);
  const started = attached.ok ? await api.call("POST", `${path}/start`) : attached;

  async function wait(): Promise<number> {
    if (!started.ok) {
      stderr.write(started.error);
      return REFUSED;
    }
    const exit = await api.call<{ StatusCode: number }>("POST", `${path}/wait`, { signal: abandoned.signal });
    if (abandoned.signal.aborted) throw engineFault(`Docker did not end the container ${name} when told to.`);
    if (!exit.ok) throw lost(exit.error);
    await drained;
    return exit.body.StatusCode;
  }

  function kill(): void {
    setTimeout(() => abandoned.abort(), KILL_MS).unref();
    void api.call("POST", `${path}/kill`, { signal: abandoned.signal });
  }

  /** The exit code cannot say: a command may end with 137 by itself. */
  async function blame(): Promise<"command" | "memory"> {
    const inspected = await api.call<{ State: { OOMKilled: boolean } }>("GET", `${path}/json`);
    if (!inspected.ok) throw lost(inspected.error);
    return inspected.body.State.OOMKilled ? "memory" : "command";
  }

  const ended = wait().finally(() => {
    connection?.destroy();
    return Promise.all([finished(stdout.end()), finished(stderr.end())]);
  });
  return { stdin, stdout, stderr, ended, kill, blame, dispose };
}

function lost(why: string): Fault {
  return engineFault(`Docker lost a container while it ran: ${why}`);
}

/** Parts the two streams, which come in frames: a byte for the stream, three spare, and four for the length. */
function relay(connection: Socket, stdout: PassThrough, stderr: PassThrough): Promise<unknown> {
  let waiting = Buffer.alloc(0);
  connection.on("data", (chunk: Buffer) => {
    waiting = Buffer.concat([waiting, chunk]);
    while (waiting.length >= FRAME_HEADER_BYTES) {
      const end = FRAME_HEADER_BYTES + waiting.readUInt32BE(4);
      if (waiting.length < end) return;
      (waiting[0] === 1 ? stdout : stderr).write(waiting.subarray(FRAME_HEADER_BYTES, end));
      waiting = waiting.subarray(end);
    }
  });
  // A container that leaves its input unread resets the connection as it ends.
  return new Promise((resolve) => connection.on("error", () => {}).on("close", resolve));
}
