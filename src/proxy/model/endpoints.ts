import type { ModelAccess } from "../types.ts";

export type Provider = ModelAccess["providers"][number];

export type Endpoint = {
  provider: Provider;
  /** The price list's name for the shape of its usage figures. Token counting is free and has none. */
  flavor?: "default" | "responses" | "chat";
  /** The request fields passed on. Others are dropped, such as dearer service tiers and a gateway's own switches. */
  fields: ReadonlySet<string>;
};

const MESSAGES = fields(`messages system max_tokens stop_sequences top_k thinking output_config output_format
  context_management cache_control`);
const RESPONSES = fields(`input instructions max_output_tokens parallel_tool_calls reasoning text include truncation
  store stream_options prompt_cache_key prompt_cache_retention client_metadata safety_identifier user`);
const CHAT = fields(`messages max_tokens max_completion_tokens stop seed parallel_tool_calls response_format verbosity
  reasoning_effort frequency_penalty presence_penalty functions function_call store prompt_cache_key user`);

const ENDPOINTS = new Map<string, Endpoint>([
  ["/v1/messages", { provider: "anthropic", flavor: "default", fields: MESSAGES }],
  ["/v1/messages/count_tokens", { provider: "anthropic", fields: MESSAGES }],
  ["/v1/responses", { provider: "openai", flavor: "responses", fields: RESPONSES }],
  ["/v1/responses/compact", { provider: "openai", flavor: "responses", fields: RESPONSES }],
  ["/v1/responses/input_tokens", { provider: "openai", fields: RESPONSES }],
  ["/v1/chat/completions", { provider: "openai", flavor: "chat", fields: CHAT }],
]);

const ORIGINS: Record<Provider, string> = { anthropic: "https://api.anthropic.com", openai: "https://api.openai.com" };

/** Paths match exactly, so no spelling of one can mean another to the provider. */
export function endpointAt(target: string): (Endpoint & { path: string }) | undefined {
  const [path = "", query] = target.split("?");
  const endpoint = ENDPOINTS.get(path);
  return endpoint && { ...endpoint, path: query === "beta=true" ? `${path}?${query}` : path };
}

export function upstreamUrl(provider: Provider, path: string, baseUrl: string | undefined): URL {
  const base = new URL(baseUrl || ORIGINS[provider]);
  const url = new URL(base.origin + base.pathname.replace(/(\/v1)?\/*$/, "") + path);
  for (const [name, value] of base.searchParams) url.searchParams.set(name, value);
  return url;
}

/** One provider is never shown the other's key. A gateway may take any key for either. */
export function isForeign({ credential, baseUrl }: ModelAccess, provider: Provider): boolean {
  if (credential.kind === "claude-oauth") return provider !== "anthropic";
  const key = credential.value.trim();
  return !baseUrl && key.startsWith("sk-") && key.startsWith("sk-ant-") !== (provider === "anthropic");
}

function fields(names: string): Set<string> {
  return new Set(`model stream tools tool_choice temperature top_p metadata ${names}`.split(/\s+/));
}
