import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { messageOf } from "../task/fault.ts";
import { clip } from "../task/words.ts";

/** For the whole exchange, since a monitor can also hang halfway through its reply. */
const TIMEOUT_MS = 5_000;

export type Heartbeat = (signal: "start" | "success" | "fail", reason: string) => Promise<void>;

/** Pings by the healthchecks.io protocol. A monitor that is down is worth a warning, never the night's work. */
export function heartbeat(
  address: string | undefined,
  env: NodeJS.ProcessEnv,
  warn: (text: string) => void,
): Heartbeat {
  const run = randomUUID();
  return async (signal, reason) => {
    if (address === undefined) return;
    const url = new URL(address);
    url.pathname = `${url.pathname.replace(/\/$/, "")}${signal === "success" ? "" : `/${signal}`}`;
    url.searchParams.set("rid", run);
    const outbound = (await import("../proxy/outbound.ts")).openOutbound(env);
    const deadline = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const headers = { "user-agent": "nightloop", "content-type": "text/plain; charset=utf-8" };
      const request = outbound.request(url, { method: "POST", headers, signal: deadline });
      request.on("error", () => {}).end(clip(reason, 2000));
      const [reply] = (await once(request, "response", { signal: deadline })) as [IncomingMessage];
      const [status = 0, said] = [reply.statusCode, await text(reply)];
      // For a check that does not exist, the service has answered 200 with "OK (not found)".
      const refusal = status >= 300 ? status : /^OK \([a-z ]{1,30}\)/.exec(said)?.[0];
      if (refusal) warn(`The heartbeat monitor answered ${refusal}. Check heartbeat-url.`);
    } catch (error) {
      const why = deadline.aborted ? `no answer came in ${TIMEOUT_MS / 1000} s` : messageOf(error);
      warn(`The heartbeat monitor could not be reached: ${why}`);
    } finally {
      outbound.close();
    }
  };
}
