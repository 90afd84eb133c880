import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";

const RELAY = `
const [folder, ports, program, ...args] = process.argv.slice(1);
const net = require("node:net");
for (const port of ports.split(","))
  net.createServer({ allowHalfOpen: true }, (client) =>
    require("node:stream").pipeline(client, net.connect({ path: folder + "/" + port, allowHalfOpen: true }), client, () => {}),
  ).listen(port, "127.0.0.1");
require("node:child_process").spawn(program, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));`;

/** A prefix that runs a command in a network of its own, where only these loopback servers answer. */
export async function loopbackOnly(folder: string, urls: string[]) {
  const ports = urls.map((url) => new URL(url).port);
  const servers = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (client) => {
      pipeline(client, connect({ host: "127.0.0.1", port: Number(port), allowHalfOpen: true }), client, () => {});
    }).listen(join(folder, port)),
  );
  await Promise.all(servers.map((server) => once(server, "listening")));
  const namespace = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"];
  return {
    command: [...namespace, process.execPath, "-e", RELAY, "--", folder, ports.join(",")],
    close() {
      for (const server of servers) server.close();
    },
  };
}
