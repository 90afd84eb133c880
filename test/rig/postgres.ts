import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, realpathSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { temporaryFolder } from "./product.ts";
import { type Missing, need, run } from "./tools.ts";

const NOBODY = 65_534;

export type Postgres = { port: number; url: string; query(sql: string): Promise<string>; stop(): Promise<void> };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A new cluster on loopback, as a job's service would be. */
export async function startPostgres(): Promise<Postgres | Missing> {
  const found = await need("initdb");
  if ("missing" in found) return found;
  const program = (name: string) => join(dirname(realpathSync(found.path)), name);
  const data = temporaryFolder();
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const options = { ...user, cwd: data, env: {} };
  await run(found.path, ["-D", data, "-U", "shop", "--auth=trust", "--no-sync"], options);
  const port = await freePort();
  const server = spawn(program("postgres"), ["-D", data, "-F", "-h", "127.0.0.1", "-p", `${port}`, "-k", ""], {
    ...options,
    stdio: "ignore",
  });
  const ended = once(server, "exit");
  const url = `postgresql://shop@127.0.0.1:${port}/postgres`;
  const query = async (sql: string) => (await run(program("psql"), [url, "-XAtc", sql])).stdout.trim();
  async function stop() {
    server.kill("SIGINT");
    await ended;
    rmSync(data, { recursive: true, force: true });
  }
  for (const deadline = Date.now() + 60_000; !(await query("select 1").catch(() => false)); await sleep(50)) {
    if (server.exitCode === null && Date.now() < deadline) continue;
    await stop();
    throw new Error("PostgreSQL did not start.");
  }
  return { port, url, query, stop };
}
