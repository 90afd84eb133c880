import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener, request, type Server } from "node:http";
import { type AddressInfo, connect, type Server as NetServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { openProxy } from "../../src/proxy/open.ts";
import type { ModelAccess, ProxyOptions, Trouble } from "../../src/proxy/types.ts";
import { type Script, startModel } from "../rig/model.ts";

export const KEY = "the-real-key-0123456789";
export const CLAUDE = { model: "claude-opus-5-5", max_tokens: 1000, messages: [{ role: "user", content: "hi" }] };
export const GPT = { model: "gpt-6.1-sol", input: "hi" };

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "nightloop-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function listen(server: NetServer) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

export async function serve(listener: RequestListener) {
  return `http://127.0.0.1:${await listen(createServer(listener))}`;
}

/** A proxy that asks no real resolver. */
export async function start(options: Partial<ProxyOptions> = {}) {
  const socket = join(scratch(), "proxy.sock");
  const halts: Trouble[] = [];
  const resolve = () => Promise.reject(new Error("no such name"));
  const proxy = await openProxy({ socket, hosts: [], env: {}, resolve, onHalt: (t) => halts.push(t), ...options });
  onTestFinished(() => proxy.close());

  async function open(method: string, path: string, body?: unknown, headers = {}) {
    const sent = request({ socketPath: socket, method, path, headers, agent: false }).on("error", () => {});
    sent.end(typeof body === "object" ? JSON.stringify(body) : body);
    return (await once(sent, "response"))[0] as IncomingMessage;
  }
  async function call(...args: Parameters<typeof open>) {
    const reply = await open(...args);
    return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
  }
  async function tunnel(path: string) {
    const [reply, stream, head] = await once(request({ socketPath: socket, method: "CONNECT", path }).end(), "connect");
    stream.unshift(head);
    onTestFinished(() => void stream.destroy());
    return { status: reply.statusCode as number, stream: stream as Socket };
  }
  const post = (path: string, body: unknown, headers = {}) => call("POST", path, body, headers);
  return { proxy, socket, halts, open, call, post, tunnel };
}

export function access(baseUrl: string, rest: Partial<ModelAccess> = {}): ModelAccess {
  return {
    providers: ["anthropic", "openai"],
    credential: { kind: "api-key", value: KEY },
    dollars: 10,
    baseUrl,
    ...rest,
  };
}

export async function startWithModel(script: Script = () => ({ say: "hello" }), rest: Partial<ModelAccess> = {}) {
  const model = await startModel(script, { key: KEY });
  onTestFinished(() => model.close());
  return { model, ...(await start({ model: access(model.url, rest) })) };
}

/** A company's proxy, for which every name leads to one port on loopback. */
export async function startUpstreamProxy(port: number, status = 200) {
  const seen: { target?: string; authorization?: string }[] = [];
  const note = ({ url, headers }: IncomingMessage) =>
    seen.push({ target: url, authorization: headers["proxy-authorization"] });
  const server: Server = createServer((asked, response) => {
    note(asked);
    response.end("from the upstream proxy");
  });
  server.on("connect", (asked, client) => {
    note(asked);
    client.write(`HTTP/1.1 ${status} Status\r\n\r\n`);
    if (status === 200) client.pipe(connect(port, "127.0.0.1").on("error", () => client.destroy())).pipe(client);
  });
  return { address: `127.0.0.1:${await listen(server)}`, seen };
}
