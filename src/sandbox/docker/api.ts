import { type IncomingMessage, type RequestOptions, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { messageOf } from "../../task/fault.ts";
import type { Client } from "./client.ts";

const ANSWER_MS = 120_000;
const PING_MS = 30_000;

export type Unreachable = { unreachable: string };
/** A status of 0: the engine did not answer. */
export type Failure = { ok: false; status: number; error: string };
export type Answer<T> = { ok: true; body: T } | Failure;

/**
 * The engine's own interface. The CLI cannot turn a container's networking off altogether, and the "none" network that
 * it sets up instead doubles the cost of a sandbox. Neither call throws.
 */
export interface Api {
  call<T = unknown>(method: string, path: string, more?: { body?: object; signal?: AbortSignal }): Promise<Answer<T>>;
  /** A connection that takes the container's input and gives its output. */
  attach(container: string): Promise<Answer<Socket>>;
}

/** Finds the engine that the CLI would use. */
export async function reachEngine(client: Client): Promise<Api | Unreachable> {
  const { ok, output: address, error } = await client(["context", "inspect", "--format={{.Endpoints.docker.Host}}"]);
  if (!ok) return { unreachable: error };
  if (!address.startsWith("unix://")) return { unreachable: `${address} is not a unix socket on this machine` };
  const socketPath = address.slice("unix://".length);
  const ping = { socketPath, path: "/_ping", signal: AbortSignal.timeout(PING_MS) };
  const version = await ask(ping, undefined, async (response) => response.resume().headers["api-version"]);
  if (!version.ok) return { unreachable: version.error };

  const at = (path: string): RequestOptions => ({ socketPath, path: `/v${version.body}${path}` });
  return {
    call: (method, path, { body, signal = AbortSignal.timeout(ANSWER_MS) } = {}) =>
      ask({ ...at(path), method, signal, headers: { "content-type": "application/json" } }, body, async (response) =>
        JSON.parse((await text(response)) || "null"),
      ),
    attach(container: string): Promise<Answer<Socket>> {
      const path = `/containers/${container}/attach?stream=1&stdin=1&stdout=1&stderr=1`;
      const options = { ...at(path), method: "POST", headers: { connection: "Upgrade", upgrade: "tcp" } };
      return ask({ ...options, signal: AbortSignal.timeout(ANSWER_MS) }, undefined, async ({ socket }) => socket);
    },
  };
}

async function ask<T>(
  options: RequestOptions,
  body: object | undefined,
  read: (response: IncomingMessage) => Promise<T>,
): Promise<Answer<T>> {
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request({ ...options, agent: false }, resolve)
        .on("upgrade", resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    const { statusCode: status = 0 } = response;
    if (status < 400) return { ok: true, body: await read(response) };
    return { ok: false, status, error: JSON.parse(await text(response)).message };
  } catch (error) {
    return { ok: false, status: 0, error: options.signal?.aborted ? "it gave no answer in time" : messageOf(error) };
  }
}
