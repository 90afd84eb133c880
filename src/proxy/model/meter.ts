import type { Endpoint } from "./endpoints.ts";
import { readChunk } from "./google.ts";
import { isObject, type Json, objectOf } from "./json.ts";
import { dollarsFor, listedAs, type Tokens, tokensIn } from "./prices.ts";
import type { Checked } from "./request.ts";

const BYTES_PER_TOKEN = 3;
const MAX_INPUT_TOKENS = 1_000_000;
/** Reasoning is billed but not streamed, so only the time taken hints at it. */
const TOKENS_PER_SECOND = 60;

export type Charge = { dollars: number; inputTokens: number; outputTokens: number; unpriced?: string | undefined };

/** Follows one reply, streamed or whole, and says what it cost. */
export class Meter {
  /** Some of the answer has arrived. */
  heard = false;
  /** The provider has said that the answer is over. */
  ended = false;
  /** An error that came inside a reply with status 200. */
  error: Json | undefined;
  #usage: Json = {};
  #final = false;
  #answeredBy: unknown;
  #streamed = 0;
  #started: number | undefined;
  #waived = false;
  readonly #request: Checked;
  readonly #endpoint: Endpoint;

  constructor(request: Checked, endpoint: Endpoint) {
    this.#request = request;
    this.#endpoint = endpoint;
  }

  /** The request has left, so the provider may bill for it. */
  start(): void {
    this.#started = Date.now();
  }

  /** The provider did not take the request on. */
  waive(): void {
    this.#waived = true;
  }

  /** Takes one event of a stream, or a whole reply. */
  read(event: Json): void {
    this.heard = true;
    if (this.#endpoint.provider === "google") this.#readChunk(event);
    else this.#readEvent(event);
  }

  #readChunk(chunk: Json): void {
    const { usage, ended, content } = readChunk(chunk);
    this.#answeredBy ??= chunk.modelVersion;
    this.ended ||= ended;
    Object.assign(this.#usage, usage);
    if (usage) this.#final = this.ended;
    if (isObject(chunk.error)) this.error = chunk.error;
    if (content) this.#streamed += JSON.stringify(content).length;
  }

  #readEvent(event: Json): void {
    const type = String(event.type);
    const { model, usage, error } = [event.message, event.response].find(isObject) ?? event;
    this.#answeredBy ??= model;
    if (isObject(usage)) {
      // Anthropic's closing figures may leave out, or null, those it gave at the start.
      for (const [name, value] of Object.entries(usage)) this.#usage[name] = value ?? this.#usage[name];
      this.#final = type !== "message_start";
    }
    if (isObject(error) || type === "error") this.error = isObject(error) ? error : event;
    if (/^(message_stop|response\.(completed|incomplete))$/.test(type)) this.ended = true;
    const choice = objectOf(Array.isArray(event.choices) && event.choices[0]);
    if (choice.finish_reason) this.ended = true;
    const delta = event.delta ?? choice.delta;
    if (delta) this.#streamed += JSON.stringify(isObject(delta) ? { ...delta, type: undefined } : delta).length;
  }

  /** What the request would cost with nothing cached and the longest answer. */
  ceiling(): number {
    const tokens = { input_tokens: this.#guessedInput(), output_tokens: this.#request.maxOutput };
    return dollarsFor(tokens, listedAs(this.#request.model), this.#endpoint.provider);
  }

  /** The provider's own figures where it gave them, and otherwise an estimate: hanging up must not be free. */
  charge(): Charge | undefined {
    if (this.#waived || (this.#started === undefined && !this.heard) || !this.#endpoint.flavor) return undefined;
    const parts = this.#parts();
    const { model } = this.#request;
    const listed = (typeof this.#answeredBy === "string" && listedAs(this.#answeredBy)) || listedAs(model);
    const sum = (of: (tokens: Tokens) => number | undefined): number => parts.reduce((n, p) => n + (of(p) ?? 0), 0);
    return {
      dollars: sum((tokens) => dollarsFor(tokens, listed, this.#endpoint.provider)),
      inputTokens: sum((tokens) => tokens.input_tokens),
      outputTokens: sum((tokens) => tokens.output_tokens),
      unpriced: listed ? undefined : model,
    };
  }

  #parts(): Tokens[] {
    const reported = tokensIn(this.#usage, this.#endpoint);
    if (reported && this.#final) {
      // When the provider compacts a conversation, only `iterations` counts that work.
      const { iterations } = this.#usage;
      const each = (Array.isArray(iterations) ? iterations : []).map((one) => tokensIn(objectOf(one), this.#endpoint));
      return each.length > 1 ? each.map((tokens) => tokens ?? reported) : [reported];
    }
    if (this.error && this.#streamed === 0) return reported ? [reported] : [];
    const seconds = (Date.now() - (this.#started ?? Date.now())) / 1000;
    const output = Math.max(this.#streamed / BYTES_PER_TOKEN, seconds * TOKENS_PER_SECOND);
    const output_tokens = Math.ceil(Math.min(output, this.#request.maxOutput));
    return [{ input_tokens: this.#guessedInput(), ...reported, output_tokens }];
  }

  #guessedInput(): number {
    return Math.min(Math.ceil(this.#request.payload.length / BYTES_PER_TOKEN), MAX_INPUT_TOKENS);
  }
}
