import { isObject, type Json, objectOf } from "./json.ts";

const MAX_DEPTH = 32;
/** Free-form data, which Google does not act on. Compared with `plain` names. */
const OPAQUE = /^(args|response|parameters|(parameters|response)(json)?schema)$/;

/** What in a Gemini request would make Google reach the network, the account's stored data or past the meter. */
export function googleObjection(value: unknown, depth = 0): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > MAX_DEPTH) return "nesting this deep";
  for (const [key, child] of Object.entries(value)) {
    const name = plain(key);
    if (child === null || OPAQUE.test(name)) continue;
    const found = objectionTo(name, child) ?? googleObjection(child, depth + 1);
    if (found) return found;
  }
  return undefined;
}

/** One chunk of a Gemini reply. Each chunk's usage is the total so far. */
export function readChunk(chunk: Json): { usage: Json | undefined; ended: boolean; content: unknown } {
  const { finishReason, content } = objectOf(Array.isArray(chunk.candidates) && chunk.candidates[0]);
  const usage = isObject(chunk.usageMetadata) ? chunk.usageMetadata : undefined;
  return { usage, ended: Boolean(finishReason ?? objectOf(chunk.promptFeedback).blockReason), content };
}

/** Google says in an error's details what the others say with a status or a header. */
export function readDetails(error: Json): { badKey: boolean; daily: boolean; waitSeconds: number } {
  const details = Array.isArray(error.details) ? error.details.map(objectOf) : [];
  const quotas = details.flatMap(({ violations }) => (Array.isArray(violations) ? violations.map(objectOf) : []));
  const delay = details.find(({ retryDelay }) => typeof retryDelay === "string")?.retryDelay;
  return {
    badKey: details.some(({ reason }) => reason === "API_KEY_INVALID"),
    daily: quotas.some(({ quotaId }) => typeof quotaId === "string" && quotaId.includes("PerDay")),
    waitSeconds: Number.parseFloat(String(delay)),
  };
}

function objectionTo(name: string, value: unknown): string | undefined {
  if (name === "filedata" || name === "fileuri") return "content that the provider would fetch from a URL";
  if (name === "cachedcontent") return "content stored with the provider";
  if (name === "candidatecount" && value !== 1) return "more than one answer to a request";
  if (name !== "tools") return undefined;
  if (!Array.isArray(value) || !value.every(isObject)) return "a malformed tool";
  const hosted = value.flatMap((tool) => Object.keys(tool)).find((kind) => plain(kind) !== "functiondeclarations");
  return hosted === undefined ? undefined : `the provider-side tool ${hosted.slice(0, 60)}`;
}

/** Google reads `fileData` and `file_data` alike. */
function plain(key: string): string {
  return key.toLowerCase().replaceAll("ſ", "s").replaceAll("_", "");
}
