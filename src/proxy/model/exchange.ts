import { once } from "node:events";
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { createParser } from "eventsource-parser";
import type { Reply } from "../reply.ts";
import { errorIn, type Failure, statusOf } from "./classify.ts";
import { headersBack } from "./headers.ts";
import { MAX_REPLY_CHARS, parseObject, readWhole } from "./json.ts";
import type { Meter } from "./meter.ts";
import { redact, redactStream } from "./redact.ts";

const SILENCE_MS = 10 * 60_000;

/** With no `reply`, the answer was a stream, which has gone to the client and only needs ending. */
export type Result =
  { kind: "answered"; reply?: Reply } | { kind: "failed"; failure: Failure; reply?: Reply } | { kind: "unreadable" };

export type Parties = { response: ServerResponse; signal: AbortSignal; meter: Meter; key: string };

/** Sends one request and follows its reply. Throws if either side's connection breaks. */
export async function exchange(onward: ClientRequest, payload: Buffer, parties: Parties): Promise<Result> {
  const { meter, key, signal } = parties;
  onward.setTimeout(SILENCE_MS, () => onward.destroy(new Error("it sent nothing for ten minutes")));
  // Once the reply has begun, reading it is what reports an error.
  onward.on("error", () => undefined).on("finish", () => meter.start());
  const [answer] = (await once(onward.end(payload), "response", { signal })) as [IncomingMessage];
  answer.setEncoding("utf8");
  const { statusCode: status = 502, headers } = answer;
  const accepted = status >= 200 && status < 300;
  if (!accepted) meter.waive();

  const plain = (headers["content-encoding"] ?? "identity") === "identity";
  if (accepted && plain && headers["content-type"]?.includes("text/event-stream")) return stream(answer, parties);

  const body = redact(await readWhole(answer), key);
  const json = parseObject(body);
  const reply = { status, headers: headersBack(headers, key), body: plain ? body : "" };
  if (!accepted) return { kind: "failed", failure: { status, headers, error: errorIn(json) }, reply };
  if (!json) {
    meter.waive();
    return { kind: "unreadable" };
  }
  meter.read(json);
  return { ...resultOf(meter), reply };
}

async function stream(answer: IncomingMessage, { response, signal, meter, key }: Parties): Promise<Result> {
  const parser = createParser({
    maxBufferSize: MAX_REPLY_CHARS,
    onEvent: ({ data }) => meter.read(parseObject(data) ?? {}),
  });
  response.writeHead(200, headersBack(answer.headers, key)).flushHeaders();
  for await (const text of redactStream(answer, key)) {
    const flowing = response.write(text);
    parser.feed(text);
    if (!flowing) await once(response, "drain", { signal });
  }
  parser.feed("\n\n");
  if (!meter.ended && !meter.error) throw new Error("its answer was cut short");
  return resultOf(meter);
}

function resultOf({ error }: Meter): Exclude<Result, { kind: "unreadable" }> {
  return error ? { kind: "failed", failure: { status: statusOf(error), headers: {}, error } } : { kind: "answered" };
}
