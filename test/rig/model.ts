import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropic } from "./model/anthropic.ts";
import type { Answer, Body, Tokens } from "./model/dialect.ts";
import { google } from "./model/google.ts";
import { openai } from "./model/openai.ts";

export type Question = {
  provider: (typeof PROVIDERS)[number];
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
/** `requests` are for inference. `probes` only count tokens, and the script never hears of them. */
export type Model = { url: string; requests: ModelRequest[]; probes: ModelRequest[]; close(): Promise<void> };
/** With `key`, any other key is refused. `counting` is the reply of a gateway that does not count tokens. */
export type Options = { key?: string; counting?: Refusal };

const PROVIDERS = ["anthropic", "openai", "google"] as const;
const PATHS = {
  anthropic: /\/v1\/messages(\/count_tokens)?(\?|$)/,
  openai: /\/v1\/responses(\/input_tokens)?(\?|$)/,
  google: /\/v1beta\/models\/[^/]+:(generateContent|streamGenerateContent|countTokens)(\?|$)/,
};
const DEFAULT_USAGE: Tokens = { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0 };
const BAD_KEY = {
  type: "error",
  error: { type: "authentication_error", code: "invalid_api_key", message: "invalid API key" },
};
const BAD_GOOGLE_KEY = {
  status: 400,
  body: {
    error: {
      code: 400,
      message: "API key not valid.",
      status: "INVALID_ARGUMENT",
      details: [{ reason: "API_KEY_INVALID" }],
    },
  },
};

/** A model that says what `script` tells it to, in any provider's protocol. */
export async function startModel(script: Script, options: Options = {}): Promise<Model> {
  const requests: ModelRequest[] = [];
  const probes: ModelRequest[] = [];
  const closing = new AbortController();

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const { url: path = "", headers } = request;
    const provider = PROVIDERS.find((name) => PATHS[name].test(path));
    const counts = /(count_tokens|input_tokens|:countTokens)(\?|$)/.test(path);
    if (!provider) return refuse(response, { status: 404 });
    const dialect = { anthropic, openai, google }[provider];
    const body = JSON.parse(await text(request));
    // Google has these two in the path.
    const [, model, streams] = /\/models\/(.+):(stream)?/.exec(path) ?? [];
    if (model) Object.assign(body, { model, stream: Boolean(streams) });
    const { prompt, results } = dialect.read(body);
    const question: Question = { provider, prompt, step: results.length, results, body };
    (counts ? probes : requests).push({ ...question, path, headers });

    if (counts && options.counting) return refuse(response, options.counting);
    const key = headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization?.replace(/^Bearer /, "");
    if (options.key !== undefined && key !== options.key) {
      return refuse(response, provider === "google" ? BAD_GOOGLE_KEY : { status: 401, body: BAD_KEY });
    }
    if (counts) return sendJson(response, 200, { [model ? "totalTokens" : "input_tokens"]: DEFAULT_USAGE.input });

    const reply = await script(question);
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { signal: closing.signal });
    if ("status" in reply) return refuse(response, reply);
    const { whole, events } = dialect.answer(reply, { ...DEFAULT_USAGE, ...reply.usage }, body);
    if (!body.stream) return sendJson(response, 200, whole);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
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
    probes,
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
