import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import type { Credential } from "../types.ts";
import type { Provider } from "./endpoints.ts";
import { redact } from "./redact.ts";

const OAUTH_BETA = "oauth-2025-04-20";

// Left out on purpose: what picks an organisation or a project, and `x-codex-exclude`, which can hide the usage.
const SENT = [
  /^(accept|user-agent|x-goog-api-client)$/,
  /^(anthropic-(version|beta|dangerous-direct-browser-access)|x-app|x-claude-code-session-id|x-stainless-[a-z-]+)$/,
  /^(openai-beta|originator|session[-_]id|thread-id|x-client-request-id)$/,
  /^x-(codex-(beta-features|window-id|turn-(metadata|state))|openai-(subagent|internal-codex-responses-lite))$/,
];
const RETURNED = [/^(content-type|(x-)?request-id|x-should-retry|x-codex-turn-state|x-reasoning-included)$/];

export function headersOut(
  given: IncomingHttpHeaders,
  provider: Provider,
  credential: Credential,
): OutgoingHttpHeaders {
  const key = credential.value.trim();
  const headers: OutgoingHttpHeaders = {
    ...pick(given, SENT),
    "content-type": "application/json",
    // The meter has to read the reply.
    "accept-encoding": "identity",
  };
  if (credential.kind === "claude-oauth") {
    const betas = String(given["anthropic-beta"] ?? "").match(/[^\s,]+/g) ?? [];
    headers["anthropic-beta"] = [...new Set([...betas, OAUTH_BETA])].join(",");
  }
  if (provider === "google") return { ...headers, "x-goog-api-key": key };
  return provider === "anthropic" && credential.kind === "api-key"
    ? { ...headers, "x-api-key": key }
    : { ...headers, authorization: `Bearer ${key}` };
}

export function headersBack(given: IncomingHttpHeaders, key: string): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(pick(given, RETURNED)).map(([name, v]) => [name, redact(String(v), key)]));
}

function pick(headers: IncomingHttpHeaders, allowed: RegExp[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => allowed.some((rule) => rule.test(name))));
}
