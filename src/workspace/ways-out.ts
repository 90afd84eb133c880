import { open } from "node:fs/promises";
import { openProxy } from "../proxy/open.ts";
import type { Proxy as HostProxy, ProxyOptions } from "../proxy/types.ts";
import { type Forward, forward } from "./forward.ts";
import { type Bridge, IN, PROXY_PORT } from "./inside/protocol.ts";
import type { Site } from "./site.ts";

export const PROXY_URL = `http://127.0.0.1:${PROXY_PORT}`;
const LOOPBACK = "localhost,127.0.0.1,::1";
const PROXY_ENV = {
  HTTP_PROXY: PROXY_URL,
  http_proxy: PROXY_URL,
  HTTPS_PROXY: PROXY_URL,
  https_proxy: PROXY_URL,
  NO_PROXY: LOOPBACK,
  no_proxy: LOOPBACK,
  // Yarn 2 and later read only their own.
  YARN_HTTP_PROXY: PROXY_URL,
  YARN_HTTPS_PROXY: PROXY_URL,
};

export type ProxyOrder = Pick<ProxyOptions, "hosts" | "alsoHosts" | "model" | "onHalt">;

/** All that one job can reach outside its sandbox. */
export type WaysOut = {
  proxy: HostProxy | undefined;
  bridges: Bridge[];
  env: Record<string, string>;
  close(): Promise<void>;
};

/** Listens on a socket for the proxy and for each port, in the folder that the sandbox sees as IN. */
export async function openWaysOut(
  site: Site,
  input: string,
  order: ProxyOrder | undefined,
  ports: readonly number[],
): Promise<WaysOut> {
  const folder = await open(input);
  const bridges: Bridge[] = [];
  const forwards: Forward[] = [];
  let proxy: HostProxy | undefined;

  function socketFor(port: number): string {
    bridges.push({ port, socket: `${IN}/${port}.sock` });
    // A socket's path may have only 107 bytes, which the folder's own could use up.
    return `/proc/self/fd/${folder.fd}/${port}.sock`;
  }

  async function close(): Promise<void> {
    for (const each of forwards) each.close();
    await proxy?.close();
    await folder.close();
  }

  try {
    proxy = order && (await openProxy({ ...order, socket: socketFor(PROXY_PORT), env: site.env }));
    for (const port of ports) forwards.push(await forward(socketFor(port), port));
  } catch (error) {
    await close();
    throw error;
  }
  return { proxy, bridges, env: proxy ? PROXY_ENV : {}, close };
}
