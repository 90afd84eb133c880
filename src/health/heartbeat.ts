import { randomUUID } from "node:crypto";
import { messageOf } from "../task/fault.ts";
import { clip } from "../task/words.ts";

const TIMEOUT_MS = 5_000;

export type Heartbeat = (signal: "start" | "success" | "fail", reason: string) => Promise<void>;

/** Pings by the healthchecks.io protocol. A monitor that is down is worth a warning, never the night's work. */
export function heartbeat(address: string | undefined, warn: (text: string) => void): Heartbeat {
  const run = randomUUID();
  return async (signal, reason) => {
    if (address === undefined) return;
    const url = new URL(address);
    url.pathname = `${url.pathname.replace(/\/$/, "")}${signal === "success" ? "" : `/${signal}`}`;
    url.searchParams.set("rid", run);
    const { EnvHttpProxyAgent, request } = await import("undici");
    const dispatcher = new EnvHttpProxyAgent();
    try {
      const reply = await request(url, {
        method: "POST",
        body: clip(reason, 2000),
        dispatcher,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const said = await reply.body.text();
      // For a check that does not exist, the service has answered 200 with "OK (not found)".
      if (reply.statusCode >= 300 || said.startsWith("OK ("))
        warn(`The heartbeat monitor answered ${reply.statusCode} ${clip(said, 40)}. Check heartbeat-url.`);
    } catch (error) {
      warn(`The heartbeat monitor could not be reached: ${messageOf(error)}`);
    } finally {
      await dispatcher.destroy();
    }
  };
}
