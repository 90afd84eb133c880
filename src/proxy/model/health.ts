import type { IncomingHttpHeaders } from "node:http";
import { cutOff, errorReply, type Reply, refusal } from "../reply.ts";
import type { Trouble } from "../types.ts";
import type { Provider } from "./endpoints.ts";

/** An outage that lasts this long ends the turn, however patient the agent is. */
const OUTAGE_PATIENCE_MS = 30_000;
const MAX_RETRY_AFTER_SECONDS = 10;
const SPENT = "the budget for this task is spent.";

/** The provider's state, as its latest replies show it. */
export class Health {
  /** Some request has been answered. */
  proven = false;
  #trouble: Trouble | undefined;
  #since = 0;
  readonly #onHalt: ((trouble: Trouble) => void) | undefined;

  constructor(onHalt: ((trouble: Trouble) => void) | undefined) {
    this.#onHalt = onHalt;
  }

  trouble(): Trouble | undefined {
    return this.#trouble;
  }

  note(trouble: Trouble, now: number): void {
    const earlier = this.#trouble?.kind;
    // A request that fails while the agent is being stopped must not hide why it is.
    if (earlier === "budget" || (earlier && earlier !== "outage" && trouble.kind === "outage")) return;
    this.#trouble = trouble;
    if (earlier === trouble.kind) return;
    this.#since = now;
    if (trouble.kind !== "outage") this.#onHalt?.(trouble);
  }

  /** `atStart` is the trouble when the request began. Its success says nothing about one that arose since. */
  answered(atStart: Trouble | undefined): void {
    this.proven = true;
    if (this.#trouble === atStart) this.#trouble = undefined;
  }

  /** The provider turned down the request itself, so it is up. */
  reached(): void {
    if (this.#trouble?.kind === "outage") this.#trouble = undefined;
  }

  /** What the agent is told: to try again soon, or to give up. */
  replyTo(
    trouble: Trouble,
    provider: Provider,
    given: { status: number; headers: IncomingHttpHeaders },
    now: number,
  ): Reply {
    // Gemini CLI retries every 429.
    if (trouble.kind === "budget") return provider === "google" ? refusal(400, SPENT) : cutOff(SPENT);
    if (trouble.kind !== "outage" || now - this.#since >= OUTAGE_PATIENCE_MS) {
      // Codex stops on a 400 too, and then shows our words and not its own about quotas.
      return provider === "anthropic" ? cutOff(trouble.detail) : refusal(400, trouble.detail);
    }
    const throttled = given.status === 429;
    const reply = errorReply(given.status, throttled ? "rate_limit_error" : "api_error", trouble.detail, true);
    // Codex retries a 429 only when told how long to wait.
    const wait = Math.ceil(Number(given.headers["retry-after"] ?? (throttled ? 5 : Number.NaN)));
    if (wait >= 0) reply.headers["retry-after"] = String(Math.min(wait, MAX_RETRY_AFTER_SECONDS));
    return reply;
  }
}
