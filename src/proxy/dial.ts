import { once } from "node:events";
import { Agent, type ClientRequestArgs, request } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { authorityOf, type Target } from "./address.ts";
import { proxyCredentials } from "./runner.ts";

const CONNECT_TIMEOUT_MS = 10_000;
/** Shorter than servers keep an idle connection, so that a request seldom meets one that is closing. */
const KEEP_ALIVE_MS = 30_000;

/** With `addresses`, a direct connection uses only those: no second look-up can change them. */
export type Destination = Target & { addresses?: string[] | undefined };
export type Pooled = ClientRequestArgs & { open(): Promise<Socket> };

export function dial({ host, port, addresses }: Destination): Promise<Socket> {
  const found = addresses?.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction | undefined =
    found && ((_host, _options, done): void => process.nextTick(done, null, found));
  const families = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 1000 };
  return when(connect({ host, port, lookup, noDelay: true, ...families }), "connect");
}

export async function askForTunnel(socket: Socket, proxy: URL, target: Target): Promise<Socket> {
  const path = authorityOf(target);
  const headers = { host: path, ...proxyCredentials(proxy) };
  const asked = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , head] = await within(socket, once(asked, "connect"));
  if (statusCode === 200) {
    socket.unshift(head);
    return socket;
  }
  socket.destroy();
  const code = statusCode < 500 ? "RUNNER_PROXY" : undefined;
  throw Object.assign(new Error(`the runner's proxy answered ${statusCode} for ${path}`), { code });
}

export async function when(socket: Socket, event: string): Promise<Socket> {
  // An error between one owner of the socket and the next must not end the process.
  socket.on("error", () => socket.destroy());
  await within(socket, once(socket, event));
  return socket;
}

/** Keeps connections for reuse. Each request says how to open one, TLS included. */
export function pool(): Agent {
  return Object.assign(new Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS }), {
    createConnection({ open }: Pooled, done: (error: unknown, socket?: Socket) => void): void {
      open().then((socket) => done(null, socket), done);
    },
  });
}

function within<T>(socket: Socket, step: Promise<T>): Promise<T> {
  const timer = setTimeout(() => socket.destroy(new Error("the connection timed out")), CONNECT_TIMEOUT_MS);
  return step.finally(() => clearTimeout(timer));
}
