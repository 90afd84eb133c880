import type { IncomingHttpHeaders } from "node:http";
import { messageOf } from "../../task/fault.ts";
import type { Credential, Trouble } from "../types.ts";
import { readDetails } from "./google.ts";
import { isObject, type Json, objectOf } from "./json.ts";

/** A longer wait than this is a usage limit, not a passing throttle. */
const MAX_THROTTLE_SECONDS = 60;
// Anchored, because a provider may quote the agent's own request later in its message.
const NO_CREDIT =
  /^(your )?credit balance is too low|^billing hard limit|^this organization has been disabled|^your prepayment credits/i;
const SPEND_LIMIT =
  /^(you( have|'ve) (reached|hit) your .{0,40}|(claude (ai )?|the )?usage )limit|^your (project|billing account) has exceeded its .{0,20}spend(ing)? cap/i;
const NO_SUCH_MODEL = /^(the requested model .* does not exist|invalid model|unknown model)/i;

const CHECK_GATEWAY = "Check base-url: it must be the address of an Anthropic-, OpenAI- or Gemini-compatible API.";

export const FOREIGN_KEY: Trouble = {
  kind: "misconfigured",
  detail: "The agent asked one model provider, but the credential is another's",
  remedy:
    "Give Claude Code an Anthropic key or token, Codex an OpenAI key, Gemini CLI a Gemini API key, and OpenCode a key from the provider in its agent.model.",
};
export const NOT_AN_API: Trouble = {
  kind: "misconfigured",
  detail: "The model provider's reply is neither plain JSON nor an event stream",
  remedy: CHECK_GATEWAY,
};

export type Failure = { status: number; headers: IncomingHttpHeaders; error: Json };
export type Context = {
  credential: Credential["kind"];
  /** A request has been answered, so the address and model are right, and asking for others was the agent's doing. */
  proven: boolean;
  now: number;
};

/** Nothing, if the request itself was at fault. */
export function classify({ status, headers, error }: Failure, context: Context): Trouble | undefined {
  const message = typeof error.message === "string" ? error.message.replace(/\s+/g, " ").slice(0, 300) : "";
  const code = [error.type, error.code].filter((part) => typeof part === "string").join(" ");
  // A refused key is often quoted in part, around a row of stars.
  const detail = `The model provider answered ${status}${message && `: ${message.replace(/\S*\*{3}\S*/g, "[redacted]")}`}`;
  const mend = (remedy: string): Trouble => ({ kind: "misconfigured", detail, remedy });

  if (status === 401 || readDetails(error).badKey) {
    return context.credential === "api-key"
      ? mend("Put a valid key in the secret given as api-key.")
      : mend("Make a new token with `claude setup-token` and put it in the secret given as claude-oauth-token.");
  }
  if (status === 402 || /insufficient_quota|billing/.test(code) || NO_CREDIT.test(message)) {
    return mend("Add credit to the provider account, or raise its spending limit.");
  }
  if (error.status === "FAILED_PRECONDITION") {
    return mend("Turn on billing for the key's project, and run from a region that the Gemini API serves.");
  }
  // Waiting never helps: the account's tier has no quota at all for this model.
  if (status === 429 && typeof error.message === "string" && /\blimit: 0\b/.test(error.message)) {
    return mend("Turn on billing for the key's project, or choose another agent.model.");
  }
  if (
    (status === 429 && isLongWait(headers, error, message)) ||
    /usage_limit/.test(code) ||
    SPEND_LIMIT.test(message)
  ) {
    return { kind: "usage-limit", detail, resetsAt: resetOf(headers, error, message, context.now) };
  }
  if (status === 429 && /^request too large/i.test(message)) {
    return mend("One request is larger than the account's rate limit. Raise the limit, or choose another agent.model.");
  }
  if (status === 408 || status === 429 || status >= 500) return { kind: "outage", detail };
  if (context.proven) return undefined;
  if (status === 403) return mend("Give the key permission to use this model, or choose another agent.model.");
  if (status === 404 || /model_not_found/.test(code) || NO_SUCH_MODEL.test(message)) {
    return mend("Check agent.model in the contract, and base-url if you set one.");
  }
  return status < 400 || status === 405 || status === 407 ? mend(CHECK_GATEWAY) : undefined;
}

function isLongWait(headers: IncomingHttpHeaders, error: Json, message: string): boolean {
  const { daily, waitSeconds } = readDetails(error);
  return (
    daily ||
    waitSeconds > MAX_THROTTLE_SECONDS ||
    headers["anthropic-ratelimit-unified-status"] === "rejected" ||
    Number(headers["retry-after"]) > MAX_THROTTLE_SECONDS ||
    /usage limit/i.test(message)
  );
}

/** A gateway may word its errors in a shape of its own. */
export function errorIn(reply: Json | undefined): Json {
  return isObject(reply?.error) ? reply.error : { message: reply?.error ?? reply?.message ?? reply?.detail };
}

/** An error inside a stream has no status of its own. */
export function statusOf(error: Json): number {
  if (typeof error.code === "number" && error.code >= 400 && error.code < 600) return error.code;
  const code = JSON.stringify([error.type, error.code]);
  if (/rate_limit/.test(code)) return 429;
  return /overloaded|api_error|server_error|timeout|slow_down/.test(code) ? 503 : 400;
}

/** A failure to connect, or a connection that broke. */
export function classifyError(error: unknown, gatewayInDoubt: boolean): Trouble {
  const code = String(objectOf(error).code ?? "");
  const detail = `The model provider could not be reached: ${messageOf(error) || code}`;
  const mend = (remedy: string): Trouble => ({ kind: "misconfigured", detail, remedy });
  if (/CERT|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)) {
    return mend("If a private CA signs this connection, set NODE_EXTRA_CA_CERTS to its certificate file.");
  }
  if (code === "RUNNER_PROXY") return mend("Check HTTPS_PROXY, its password, and that it allows the provider's host.");
  if (code === "ERR_INVALID_CHAR")
    return mend("The key holds a line break or a stray character. Save its secret again.");
  if (gatewayInDoubt && /ENOTFOUND|ERR_INVALID_URL|ERR_SSL|EPROTO/.test(code)) return mend(CHECK_GATEWAY);
  return { kind: "outage", detail };
}

function resetOf(headers: IncomingHttpHeaders, error: Json, message: string, now: number): number | undefined {
  const [, day, time] = /(\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(message) ?? [];
  // A daily quota comes with a short delay too, which says nothing of when the day ends.
  const { waitSeconds } = readDetails(error);
  return [
    waitSeconds > MAX_THROTTLE_SECONDS ? now + waitSeconds * 1000 : 0,
    Number(headers["anthropic-ratelimit-unified-reset"]) * 1000,
    Number(error.resets_at) * 1000,
    now + Number(error.resets_in_seconds) * 1000,
    now + Number(headers["retry-after"]) * 1000,
    Date.parse(`${day}T${time}Z`),
  ].find((moment) => moment > now);
}
