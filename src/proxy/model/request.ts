import type { IncomingMessage } from "node:http";
import { errorReply, type Reply, refusal } from "../reply.ts";
import type { Endpoint } from "./endpoints.ts";
import { type Json, objectOf, parseObject } from "./json.ts";
import { objection } from "./policy.ts";

const MAX_BODY_BYTES = 16 * 2 ** 20;
const MAX_HELD_BYTES = 32 * 2 ** 20;
/** Parsed, `[{},{},…]` takes twenty times its size. A real request has fewer of these marks than tokens. */
const MAX_MARKS = 1_000_000;
const DEFAULT_MAX_OUTPUT = 128_000;

/** `payload` is written afresh from what was checked, so the provider's parser cannot read it another way. */
export type Checked = { model: string; payload: Buffer; maxOutput: number };

/** The bytes that all open requests hold, and that this one holds. */
export type Holding = { all: { bytes: number }; own: number };

export async function readRequest(
  request: IncomingMessage,
  endpoint: Endpoint,
  holding: Holding,
): Promise<Checked | Reply> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Past a limit the rest is read and thrown away, so that the client gets to see the reply.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES || holding.all.bytes + chunk.length > MAX_HELD_BYTES) continue;
    chunks.push(chunk);
    holding.own += chunk.length;
    holding.all.bytes += chunk.length;
  }
  if (size > MAX_BODY_BYTES) return refusal(413, `a model request may hold at most ${MAX_BODY_BYTES / 2 ** 20} MiB.`);
  if (size > holding.own) return errorReply(503, "overloaded_error", "too many large requests at once.", true);
  return check(Buffer.concat(chunks), endpoint);
}

export function check(raw: Buffer, endpoint: Endpoint): Checked | Reply {
  if (raw.length > MAX_MARKS && marksIn(raw) > MAX_MARKS) return refusal(413, "this request has too many parts.");
  const body = parseObject(raw.toString());
  if (!body) return refusal(400, "a model request must be an uncompressed JSON object.");
  const model = endpoint.model ?? body.model;
  const objected = objection({ ...body, model }, endpoint.provider);
  if (objected) return refusal(400, `the sandbox does not allow ${objected}.`);

  const kept = Object.fromEntries(Object.entries(body).filter(([name]) => endpoint.fields.has(name)));
  // A chat stream reports its usage only when asked.
  if (endpoint.flavor === "chat" && kept.stream) kept.stream_options = { include_usage: true };
  try {
    return { model: String(model), payload: Buffer.from(JSON.stringify(kept)), maxOutput: maxOutputOf(kept) };
  } catch {
    return refusal(400, "the sandbox does not allow nesting this deep.");
  }
}

function maxOutputOf(body: Json): number {
  const { maxOutputTokens } = objectOf(body.generationConfig);
  const limits = [body.max_tokens, body.max_output_tokens, body.max_completion_tokens, maxOutputTokens].filter(
    (limit): limit is number => typeof limit === "number" && limit > 0,
  );
  return limits.length > 0 ? Math.min(Math.max(...limits), 1e6) : DEFAULT_MAX_OUTPUT;
}

function marksIn(raw: Buffer): number {
  let count = 0;
  for (const mark of Buffer.from("{[,")) {
    for (let at = raw.indexOf(mark); at !== -1 && count <= MAX_MARKS; at = raw.indexOf(mark, at + 1)) count++;
  }
  return count;
}
