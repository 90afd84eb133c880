import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropic } from "./model/anthropic.ts";
import type { Answer, Body, Tokens } from "./model/dialect.ts";
import { openai } from "./model/openai.ts";

export type Question = {
  provider: "anthropic" | "openai";
  /** All user and system text so far. */
  prompt: string;
  /** How many tool results the conversation holds, those of earlier turns included. */
  step: number;
  results: string[];
  body: Body;
};

export type Refusal = { status: number; body?: unknown; headers?: Record<string, string> };
export type Reply = (Answer | Refusal) & { usage?: Partial<Tokens>; delayMs?: number };
export type Script = (question: Question) => Reply | Promise<Reply>;
export type ModelRequest = Question & { path: string; headers: IncomingHttpHeaders };
export type Model = { url: string; requests: ModelRequest[]; close(): Promise<void> };

const DEFAULT_USAGE: Tokens = { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0 };
const BAD_KEY = {
  type: "error",
  error: { type: "authentication_error", code: "invalid_api_key", message: "invalid API key" },
};

/** A model that says what `script` tells it to, in either provider's protocol. With `key`, any other key gets 401. */
export async function startModel(script: Script, options: { key?: string } = {}): Promise<Model> {
  const requests: ModelRequest[] = [];
  const closing = new AbortController();

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const { url: path = "", headers } = request;
    const endpoint = /\/v1\/(messages|messages\/count_tokens|responses)(\?|$)/.exec(path)?.[1];
    if (!endpoint) return refuse(response, { status: 404 });
    const provider = endpoint === "responses" ? "openai" : "anthropic";
    const dialect = { anthropic, openai }[provider];
    const body = JSON.parse(await text(request));
    const { prompt, results } = dialect.read(body);
    const question: Question = { provider, prompt, step: results.length, results, body };
    requests.push({ ...question, path, headers });

    const key = headers["x-api-key"] ?? headers.authorization?.replace(/^Bearer /, "");
    if (options.key !== undefined && key !== options.key) return refuse(response, { status: 401, body: BAD_KEY });
    if (endpoint === "messages/count_tokens") return sendJson(response, 200, { input_tokens: DEFAULT_USAGE.input });

    const reply = await script(question);
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { signal: closing.signal });
    if ("status" in reply) return refuse(response, reply);
    const { whole, events } = dialect.answer(reply, { ...DEFAULT_USAGE, ...reply.usage }, body);
    if (!body.stream) return sendJson(response, 200, whole);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => {
      refuse(response, { status: 400, body: { error: { message: `The model's script threw: ${error}` } } });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      closing.abort();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function refuse(response: ServerResponse, { status, body, headers }: Refusal) {
  const fallback = { type: "error", error: { type: "api_error", message: `scripted status ${status}` } };
  sendJson(response, status, body ?? fallback, headers);
}

function sendJson(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}
