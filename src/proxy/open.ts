import { once } from "node:events";
import { createServer } from "node:http";
import type { Duplex } from "node:stream";
import { Fault, messageOf } from "../task/fault.ts";
import { openEgress } from "./egress/egress.ts";
import { openOutbound } from "./outbound.ts";
import { refusal, send } from "./reply.ts";
import type { Proxy as OpenProxy, ProxyOptions } from "./types.ts";

const MAX_CONNECTIONS = 1024;
/** Linux allows no more, and some versions of Node cut a longer path short without a word. */
const MAX_SOCKET_PATH = 107;

/** The sandbox's one way out. A request for a path goes to the model; CONNECT and a whole URL are egress. */
export async function openProxy(options: ProxyOptions): Promise<OpenProxy> {
  const outbound = openOutbound(options.env);
  const egress = openEgress(options, outbound);
  // The price list is large, and most proxies serve a check, which has no model.
  const model = options.model && (await import("./model/relay.ts")).openRelay(options.model, outbound, options.onHalt);
  const connections = new Set<Duplex>();
  const exchanges = new Set<Promise<void>>();

  // Node's own five minutes for a request would cut off a slow upload.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 });
  server.maxConnections = MAX_CONNECTIONS;
  server.on("connection", (connection) => {
    connections.add(connection);
    connection.on("close", () => connections.delete(connection)).on("error", () => connection.destroy());
  });
  server.on("connect", (request, client, head) => {
    egress.tunnel(request.url ?? "", client, head).catch(() => client.destroy());
  });
  server.on("request", (request, response) => {
    if (!request.url?.startsWith("/")) {
      egress.forward(request, response).catch(() => response.destroy());
    } else if (model) {
      const exchange = model.serve(request, response).catch(() => void response.destroy());
      exchanges.add(exchange);
      exchange.then(() => exchanges.delete(exchange));
    } else {
      send(response, refusal(403, "this command has no access to a model."));
    }
  });

  try {
    if (Buffer.byteLength(options.socket) > MAX_SOCKET_PATH) throw new Error("the path is too long for a socket");
    // A container's user has another uid. The folder around the socket decides who may reach it.
    await once(server.listen({ path: options.socket, readableAll: true, writableAll: true }), "listening");
  } catch (cause) {
    throw new Fault(`The sandbox's proxy could not listen on ${options.socket}: ${messageOf(cause)}.`, {
      remedy: "Give nightloop a writable temporary folder with a short path.",
      cause,
    });
  }

  return {
    usage: () => model?.budget.usage() ?? { dollars: 0, inputTokens: 0, outputTokens: 0, requests: 0 },
    trouble: () => model?.health.trouble(),
    unpricedModels: () => model?.budget.unpricedModels() ?? [],
    hosts: egress.hosts,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const connection of connections) connection.destroy();
      await Promise.all([closed, ...exchanges]);
      outbound.close();
    },
  };
}
