import { randomUUID } from "node:crypto";
import { HttpClient } from "@actions/http-client";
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
    const client = new HttpClient("nightloop", [], { socketTimeout: TIMEOUT_MS, allowRetries: false });
    try {
      const reply = await client.post(url.href, clip(reason, 2000));
      const said = await reply.readBody();
      const status = reply.message.statusCode ?? 0;
      // For a check that does not exist, the service has answered 200 with "OK (not found)".
      if (status >= 300 || said.startsWith("OK ("))
        warn(`The heartbeat monitor answered ${status} ${clip(said, 40)}. Check heartbeat-url.`);
    } catch (error) {
      warn(`The heartbeat monitor could not be reached: ${messageOf(error)}`);
    } finally {
      client.dispose();
    }
  };
}
