import type { Provider } from "./endpoints.ts";
import { googleObjection } from "./google.ts";
import { isObject, type Json, objectOf } from "./json.ts";

const MAX_DEPTH = 32;

/** Dropping these would quietly change the answer. They run or load things on the provider's side. */
const REFUSED_FIELDS = [
  "mcp_servers",
  "container",
  "background",
  "web_search_options",
  "prompt",
  "conversation",
  "previous_response_id",
];
const SEARCH_MODEL = /search|sonar|:online/i;
const CLIENT_TOOL = /^(custom|function|namespace|local_shell|apply_patch|(bash|text_editor|computer|memory)_\d{8})$/;
const PROVIDER_SIDE = /^(web_|code_(exec|interp)|file_search|image_generation|mcp|container|advisor|item_reference)/;
/** Free-form data, which the provider does not act on. */
const OPAQUE = /^(parameters|(input_|output_)?schema|input_examples|arguments|(client_)?metadata)$/;
const INSPECTED = /^(type|tools|definition|execution|environment|file_(ids?|data)|(.*_)?url)$/;

/** What in a request would make the provider reach the network, the account's stored data or past the meter. */
export function objection(body: Json, provider?: Provider): string | undefined {
  if (typeof body.model !== "string" || !/^[\w.:/@[\]-]{1,200}$/.test(body.model))
    return "a request with no model name";
  if (SEARCH_MODEL.test(body.model)) return "a model that searches the web";
  if (provider === "google") return googleObjection(body);
  if ((body.n ?? 1) !== 1) return "more than one answer to a request";
  const field = REFUSED_FIELDS.find((name) => isSet(body[name]));
  return field ? `the field ${field}` : search(body, 0);
}

/** Tools and attachments turn up at many depths (messages, results, namespaces), so every object is looked at. */
function search(value: unknown, depth: number): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > MAX_DEPTH) return "nesting this deep";
  if (Array.isArray(value)) return first(value, (item) => search(item, depth + 1));
  const { type } = objectOf(value);
  return first(Object.entries(value), ([key, child]) => {
    if (OPAQUE.test(key) || (key === "input" && type === "tool_use")) return undefined;
    return objectionTo(key, child) ?? search(child, depth + 1);
  });
}

function objectionTo(key: string, value: unknown): string | undefined {
  const name = key.toLowerCase().replaceAll("ſ", "s");
  if (!INSPECTED.test(name) || value === null) return undefined;
  // Some gateways read keys in any letter case.
  if (name !== key) return "a key that is not in lower case";
  if (key === "tools") return Array.isArray(value) ? first(value, toolObjection) : "tools that are not a list";
  if (key === "definition" && isObject(value)) return toolObjection(value);
  if (key.startsWith("file_id")) return "a file stored with the provider";
  if (typeof value !== "string") return undefined;
  if (key === "type" && PROVIDER_SIDE.test(value)) return `the provider-side ${value.slice(0, 60)}`;
  const fetched = key === "file_data" ? /^\s*\w+:\/\//.test(value) : key.endsWith("url") && !value.startsWith("data:");
  return fetched ? "content that the provider would fetch from a URL" : undefined;
}

function toolObjection(tool: unknown): string | undefined {
  const { type, execution, environment } = objectOf(tool);
  const kind = type ?? "custom";
  if (!isObject(tool) || typeof kind !== "string") return "a malformed tool";
  const local =
    CLIENT_TOOL.test(kind) ||
    (kind === "tool_search" && execution === "client") ||
    (kind === "shell" && objectOf(environment).type === "local");
  return local ? undefined : `the provider-side tool ${kind.slice(0, 60)}`;
}

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

function first<T>(items: readonly T[], find: (item: T) => string | undefined): string | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return undefined;
}
