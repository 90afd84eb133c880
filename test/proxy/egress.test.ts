import { existsSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { dial } from "../../src/proxy/dial.ts";
import { CLAUDE, listen, scratch, serve, start } from "./rig.ts";

const echo = () => listen(createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)));

test("a listed loopback port is tunnelled to, in both directions and to the end", async () => {
  const entry = `localhost:${await echo()}`;
  const { tunnel, proxy } = await start({ hosts: [entry] });
  const { status, stream } = await tunnel(entry);
  const sent = "x".repeat(3_000_000);
  expect(status).toBe(200);
  expect((await text(stream.end(sent))).length).toBe(sent.length);
  expect(proxy.hosts()).toEqual({ used: [entry], refused: [] });
});

test("plain HTTP is forwarded to the URL's host, whatever the Host header says", async () => {
  const url = await serve(async (request, response) => {
    response.end(JSON.stringify({ path: request.url, headers: request.headers, body: await text(request) }));
  });
  const { host } = new URL(url);
  const { post } = await start({ hosts: [host] });
  const seen = JSON.parse(
    (await post(`${url}/a?b=c`, "data", { host: "other.test", "proxy-authorization": "x" })).body,
  );
  expect(seen).toMatchObject({ path: "/a?b=c", headers: { host }, body: "data" });
  expect(seen.headers).not.toHaveProperty("proxy-authorization");
});

test("`any` refuses loopback by address and by name, unless the user listed it", async () => {
  const [port, listed] = [await echo(), `127.0.0.1:${await echo()}`];
  const { tunnel, call, proxy } = await start({
    hosts: "any",
    alsoHosts: [listed],
    resolve: async () => ["127.0.0.1"],
  });
  expect((await tunnel(`127.0.0.1:${port}`)).status).toBe(403);
  expect((await call("GET", `http://rebound.test:${port}/`)).status).toBe(403);
  expect((await tunnel(listed)).status).toBe(200);
  expect(proxy.hosts()).toEqual({ used: [listed], refused: [`127.0.0.1:${port}`, `rebound.test:${port}`] });
});

test("a connection goes to the pinned address, with no look-up", async () => {
  const socket = await dial({ host: "pinned.localhost", port: await echo(), addresses: ["127.0.0.1"] });
  expect(await text(socket.end("hi"))).toBe("hi");
});

test("refused names are never looked up, and only so many valid ones are kept", async () => {
  const asked: string[] = [];
  const { tunnel, proxy } = await start({ resolve: (host) => Promise.reject(asked.push(host)) });
  expect((await tunnel("@someone:443").catch(() => ({ status: 400 }))).status).toBeGreaterThanOrEqual(400);
  for (let n = 0; n < 60; n++) expect((await tunnel(`h${n}.test:443`)).status).toBe(403);
  expect(proxy.hosts().refused).toHaveLength(50);
  expect(proxy.hosts().refused.every((host) => /^h\d+\.test$/.test(host))).toBe(true);
  expect(asked).toEqual([]);
});

test("an allowed host that cannot be reached is a bad gateway, not a refusal", async () => {
  const { tunnel, call, proxy } = await start({ hosts: ["gone.test"] });
  expect((await tunnel("gone.test:443")).status).toBe(502);
  expect((await call("GET", "http://gone.test/")).status).toBe(502);
  expect(proxy.hosts().refused).toEqual([]);
});

test("with no model, a model request is refused", async () => {
  const { post } = await start();
  expect((await post("/v1/messages", CLAUDE)).status).toBe(403);
});

test("any user may connect; closing ends tunnels and removes the socket", async () => {
  const entry = `127.0.0.1:${await echo()}`;
  const { tunnel, proxy, socket } = await start({ hosts: [entry] });
  expect(statSync(socket).mode & 0o006).toBe(0o006);
  const { stream } = await tunnel(entry);
  await proxy.close();
  expect(await text(stream)).toBe("");
  expect(existsSync(socket)).toBe(false);
});

test("a socket path that is too long is a fault", async () => {
  await expect(start({ socket: join(scratch(), "s".repeat(120)) })).rejects.toHaveProperty("remedy");
});
