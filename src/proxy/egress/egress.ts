import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../../task/fault.ts";
import { parseAuthority, type Target, targetOf } from "../address.ts";
import type { Destination } from "../dial.ts";
import type { Outbound } from "../outbound.ts";
import { abandonment, type Reply, send } from "../reply.ts";
import { admit, entryFor, type Rules } from "./guard.ts";

const MAX_USED = 500;
const MAX_REFUSED = 50;
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;

export type Egress = {
  tunnel(authority: string, client: Duplex, head: Buffer): Promise<void>;
  forward(request: IncomingMessage, response: ServerResponse): Promise<void>;
  hosts(): { used: string[]; refused: string[] };
};

class Refused extends Error {}

export function openEgress(rules: Rules, outbound: Outbound): Egress {
  const used = new Set<string>();
  const refused = new Set<string>();

  async function destinationOf(target: Target, secure: boolean): Promise<Destination> {
    const destination = await admit(target, rules, outbound.isProxied(target, secure));
    const entry = entryFor(target);
    const [record, limit] = destination ? [used, MAX_USED] : [refused, MAX_REFUSED];
    if (record.size < limit) record.add(entry);
    if (!destination) throw new Refused(`${entry} is not on the sandbox's allow-list (sandbox.network)`);
    return destination;
  }

  return {
    async tunnel(authority, client, head): Promise<void> {
      let server: Duplex;
      try {
        const { host, port } = parseAuthority(authority) ?? {};
        if (!host || !port) throw new Refused("CONNECT needs a valid host and port");
        server = await outbound.tunnel(await destinationOf({ host, port }, true));
      } catch (error) {
        const { status, body } = failure(error);
        client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n${body}`);
        return;
      }
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      server.write(head);
      await Promise.all([pipeline(client, server), pipeline(server, client)]).finally(() => server.destroy());
    },

    async forward(request, response): Promise<void> {
      const signal = abandonment(response);
      try {
        const url = webUrl(request.url ?? "");
        const { addresses } = await destinationOf(targetOf(url), url.protocol === "https:");
        const headers = endToEnd(request.headers);
        const onward = outbound.request(url, { method: request.method ?? "GET", headers, signal, addresses });
        request.pipe(onward).on("error", () => request.resume());
        const [answer] = (await once(onward, "response")) as [IncomingMessage];
        const { "transfer-encoding": _framing, ...answerHeaders } = endToEnd(answer.headers);
        await pipeline(answer, response.writeHead(answer.statusCode ?? 502, answerHeaders));
      } catch (error) {
        send(response, failure(error));
      }
    },

    hosts: () => ({ used: [...used].sort(), refused: [...refused].sort() }),
  };
}

function webUrl(text: string): URL {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !parseAuthority(url.host)) throw new Refused("only a valid http or https URL can be fetched");
  return url;
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

function failure(error: unknown): Reply {
  const status = error instanceof Refused ? 403 : 502;
  return { status, headers: { "content-type": "text/plain" }, body: `nightloop: ${messageOf(error)}\n` };
}
