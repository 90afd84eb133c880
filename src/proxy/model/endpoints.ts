import type { ModelAccess } from "../types.ts";

export type Provider = ModelAccess["providers"][number];

export type Endpoint = {
  provider: Provider;
  /** The price list's name for the shape of its usage figures. Token counting is free and has none. */
  flavor?: "default" | "responses" | "chat";
  /** The request fields passed on. Others are dropped, such as dearer service tiers and a gateway's own switches. */
  fields: ReadonlySet<string>;
  /** Google takes the model's name from the path. */
  model?: string;
};

const MESSAGES = fields(`messages system max_tokens stop_sequences top_k thinking output_config output_format
  context_management cache_control`);
const RESPONSES = fields(`input instructions max_output_tokens parallel_tool_calls reasoning text include truncation
  store stream_options prompt_cache_key prompt_cache_retention client_metadata safety_identifier user`);
const CHAT = fields(`messages max_tokens max_completion_tokens stop seed parallel_tool_calls response_format verbosity
  reasoning_effort frequency_penalty presence_penalty functions function_call store prompt_cache_key user`);
const GEMINI = new Set(
  `contents tools systemInstruction toolConfig generationConfig safetySettings
  system_instruction tool_config generation_config safety_settings`.split(/\s+/),
);
const GEMINI_PATH = /^\/v1beta\/models\/(\w[\w.-]{0,199}):(generateContent|streamGenerateContent|countTokens)$/;

const ENDPOINTS = new Map<string, Endpoint>([
  ["/v1/messages", { provider: "anthropic", flavor: "default", fields: MESSAGES }],
  ["/v1/messages/count_tokens", { provider: "anthropic", fields: MESSAGES }],
  ["/v1/responses", { provider: "openai", flavor: "responses", fields: RESPONSES }],
  ["/v1/responses/compact", { provider: "openai", flavor: "responses", fields: RESPONSES }],
  ["/v1/responses/input_tokens", { provider: "openai", fields: RESPONSES }],
  ["/v1/chat/completions", { provider: "openai", flavor: "chat", fields: CHAT }],
]);

const ORIGINS: Record<Provider, string> = {
  anthropic: "https://api.anthropic.com",
  openai: "https://api.openai.com",
  google: "https://generativelanguage.googleapis.com",
};

/** Paths match exactly, so no spelling of one can mean another to the provider. */
export function endpointAt(target: string): (Endpoint & { path: string }) | undefined {
  const [path = "", query] = target.split("?");
  const [, model, method] = GEMINI_PATH.exec(path) ?? [];
  if (model) {
    const gemini = { provider: "google", fields: GEMINI, model, path } as const;
    if (method === "countTokens") return gemini;
    if (method === "generateContent") return { ...gemini, flavor: "default" };
    // Without this the stream is one JSON array, which the meter cannot follow.
    const asEvents = new URLSearchParams(query).get("alt") === "sse";
    return asEvents ? { ...gemini, flavor: "default", path: `${path}?alt=sse` } : undefined;
  }
  const endpoint = ENDPOINTS.get(path);
  return endpoint && { ...endpoint, path: query === "beta=true" ? `${path}?${query}` : path };
}

export function upstreamUrl(provider: Provider, path: string, baseUrl: string | undefined): URL {
  const base = new URL(baseUrl || ORIGINS[provider]);
  const url = new URL(base.origin + base.pathname.replace(/(\/v1(beta)?)?\/*$/, "") + path);
  for (const [name, value] of base.searchParams) url.searchParams.set(name, value);
  return url;
}

/** One provider is never shown another's key. A gateway may take any key for any of them. */
export function isForeign(
  { credential, baseUrl }: Pick<ModelAccess, "credential" | "baseUrl">,
  provider: Provider,
): boolean {
  if (credential.kind === "claude-oauth") return provider !== "anthropic";
  return !baseUrl && (issuerOf(credential.value.trim()) ?? provider) !== provider;
}

function issuerOf(key: string): Provider | undefined {
  if (key.startsWith("sk-")) return key.startsWith("sk-ant-") ? "anthropic" : "openai";
  return /^(AIza|AQ\.)/.test(key) ? "google" : undefined;
}

function fields(names: string): Set<string> {
  return new Set(`model stream tools tool_choice temperature top_p metadata ${names}`.split(/\s+/));
}
