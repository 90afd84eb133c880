import type { IncomingMessage, ServerResponse } from "node:http";
import type { Outbound } from "../outbound.ts";
import { abandonment, type Reply, refusal, send } from "../reply.ts";
import type { ModelAccess, ProxyOptions, Trouble } from "../types.ts";
import { Budget } from "./budget.ts";
import { classify, classifyError, FOREIGN_KEY, NOT_AN_API } from "./classify.ts";
import { type Endpoint, endpointAt, isForeign, upstreamUrl } from "./endpoints.ts";
import { exchange, type Result } from "./exchange.ts";
import { headersOut } from "./headers.ts";
import { Health } from "./health.ts";
import { Meter } from "./meter.ts";
import { type Checked, readRequest } from "./request.ts";

export type Relay = {
  budget: Budget;
  health: Health;
  /** Resolves once the request has been charged. */
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
};

type Call = {
  endpoint: Endpoint & { path: string };
  request: IncomingMessage;
  response: ServerResponse;
  signal: AbortSignal;
};

export function openRelay(access: ModelAccess, outbound: Outbound, onHalt: ProxyOptions["onHalt"]): Relay {
  const budget = new Budget(access.dollars);
  const health = new Health(onHalt);
  const held = { bytes: 0 };

  function troubled(trouble: Trouble, { endpoint }: Call, given = { status: 502, headers: {} }): Reply {
    // Token counting is optional, and many gateways lack it.
    if (!endpoint.flavor) return refusal(400, "tokens could not be counted.");
    health.note(trouble, Date.now());
    return health.replyTo(trouble, endpoint.provider, given, Date.now());
  }

  /** The reply, unless it was a stream and has been passed on. */
  async function ask(call: Call, { payload }: Checked, meter: Meter): Promise<Reply | undefined> {
    const { endpoint, request, response, signal } = call;
    const { credential, baseUrl } = access;
    const atStart = health.trouble();
    try {
      signal.throwIfAborted();
      const headers = headersOut(request.headers, endpoint.provider, credential);
      const url = upstreamUrl(endpoint.provider, endpoint.path, baseUrl);
      const onward = outbound.request(url, { method: "POST", headers, signal });
      const result = await exchange(onward, payload, { response, signal, meter, key: credential.value.trim() });
      return conclude(call, result, atStart);
    } catch (error) {
      // Codex hangs up as soon as it has the last event.
      if (meter.ended) health.answered(atStart);
      if (meter.ended || signal.aborted) return undefined;
      if (!meter.heard) meter.waive();
      return troubled(classifyError(error, Boolean(baseUrl) && !health.proven), call);
    }
  }

  /** Notes what the result says of the provider, and chooses the agent's reply. */
  function conclude(call: Call, result: Result, atStart: Trouble | undefined): Reply | undefined {
    if (result.kind === "unreadable") return troubled(NOT_AN_API, call);
    if (!call.endpoint.flavor) return result.reply;
    if (result.kind === "answered") {
      health.answered(atStart);
      return result.reply;
    }
    const context = { credential: access.credential.kind, proven: health.proven, now: Date.now() };
    const trouble = classify(result.failure, context);
    if (!trouble) {
      health.reached();
      return result.reply;
    }
    const instead = troubled(trouble, call, result.failure);
    // A stream has already gone to the agent, error and all.
    return result.reply ? instead : undefined;
  }

  async function metered(call: Call, checked: Checked): Promise<Reply | undefined> {
    if (isForeign(access, call.endpoint.provider)) {
      return health.proven ? refusal(400, "there is no key for this provider.") : troubled(FOREIGN_KEY, call);
    }
    const meter = new Meter(checked, call.endpoint);
    if (!(await budget.admit(meter))) return call.signal.aborted ? undefined : troubled({ kind: "budget" }, call);
    return ask(call, checked, meter).finally(() => budget.settle(meter, meter.charge()));
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const endpoint = request.method === "POST" ? endpointAt(request.url ?? "") : undefined;
    if (!endpoint || !access.providers.includes(endpoint.provider)) {
      return send(response, refusal(404, "only this agent's inference paths are open."));
    }
    const call = { endpoint, request, response, signal: abandonment(response) };
    const holding = { all: held, own: 0 };
    try {
      const checked = await readRequest(request, endpoint, holding);
      const reply = "payload" in checked ? await metered(call, checked) : checked;
      if (reply) send(response, reply);
      else response.end();
    } finally {
      held.bytes -= holding.own;
    }
  }

  return { budget, health, serve };
}
