import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { classify, classifyError, errorIn, FOREIGN_KEY, NOT_AN_API } from "./model/classify.ts";
import { isForeign, type Provider, upstreamUrl } from "./model/endpoints.ts";
import { headersOut } from "./model/headers.ts";
import { type Json, parseObject, readWhole } from "./model/json.ts";
import { redact } from "./model/redact.ts";
import { type Outbound, openOutbound } from "./outbound.ts";
import type { Credential, Trouble } from "./types.ts";

const TIMEOUT_MS = 30_000;

export type Probe = {
  provider: Provider;
  credential: Credential;
  baseUrl?: string | undefined;
  model: string;
  /** The runner's environment, for its own proxy and CA settings. */
  env: NodeJS.ProcessEnv;
};

type Call = { path: string; body: Json };

/** Nothing, if the credential works. Never throws, and loads no price list. */
export async function probeCredential(probe: Probe): Promise<Trouble | undefined> {
  if (isForeign(probe, probe.provider)) return FOREIGN_KEY;
  const outbound = openOutbound(probe.env);
  const { count, infer } = callsFor(probe);
  try {
    if ((await ask(probe, count, outbound)) === "answered") return undefined;
    // A gateway may lack token counting, and a key may be barred from it, so only inference can show trouble.
    const result = await ask(probe, infer, outbound);
    return result === "answered" ? undefined : result;
  } catch (error) {
    return classifyError(error, Boolean(probe.baseUrl));
  } finally {
    outbound.close();
  }
}

/** Counting tokens is free, and needs both the key and the model to be right. */
function callsFor({ provider, model }: Probe): { count: Call; infer: Call } {
  if (provider === "google") {
    const path = `/v1beta/models/${encodeURIComponent(model)}`;
    const body = { contents: [{ role: "user", parts: [{ text: "Hi" }] }] };
    return {
      count: { path: `${path}:countTokens`, body },
      infer: { path: `${path}:generateContent`, body: { ...body, generationConfig: { maxOutputTokens: 1 } } },
    };
  }
  if (provider === "openai") {
    const body = { model, input: "Hi" };
    return {
      count: { path: "/v1/responses/input_tokens", body },
      // OpenAI refuses a lower limit.
      infer: { path: "/v1/responses", body: { ...body, max_output_tokens: 16, store: false } },
    };
  }
  const body = { model, messages: [{ role: "user", content: "Hi" }] };
  return {
    count: { path: "/v1/messages/count_tokens", body },
    infer: { path: "/v1/messages", body: { ...body, max_tokens: 1 } },
  };
}

async function ask(probe: Probe, { path, body }: Call, outbound: Outbound): Promise<"answered" | Trouble | undefined> {
  const { provider, credential, baseUrl } = probe;
  const version = provider === "anthropic" ? { "anthropic-version": "2023-06-01" } : {};
  const request = outbound.request(upstreamUrl(provider, path, baseUrl), {
    method: "POST",
    headers: headersOut({ ...version, "user-agent": "nightloop" }, provider, credential),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  request.on("error", () => undefined).end(JSON.stringify(body));
  const [answer] = (await once(request, "response")) as [IncomingMessage];
  const { statusCode: status = 502, headers } = answer;
  const json = parseObject(redact(await readWhole(answer.setEncoding("utf8")), credential.value.trim()));
  if (status >= 200 && status < 300) return json ? "answered" : NOT_AN_API;
  const context = { credential: credential.kind, proven: false, now: Date.now() };
  return classify({ status, headers, error: errorIn(json) }, context);
}
