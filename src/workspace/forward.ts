import { once } from "node:events";
import { chmod } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";

export type Forward = { close(): void };

/** Leads a unix socket to one of the job's services on the runner's loopback. */
export async function forward(socket: string, port: number): Promise<Forward> {
  const clients = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (client) => {
    clients.add(client);
    pipeline(client, connect({ host: "127.0.0.1", port, allowHalfOpen: true, noDelay: true }), client, () =>
      clients.delete(client),
    );
  });
  server.maxConnections = 1024;
  await once(server.listen(socket), "listening");
  await chmod(socket, 0o666);
  return {
    close(): void {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
