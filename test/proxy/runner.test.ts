import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { access, CLAUDE, listen, scratch, start, startUpstreamProxy } from "./rig.ts";

/** A model behind a certificate that only the returned file vouches for. */
async function privateModel() {
  const cwd = scratch();
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=model.test
    -addext subjectAltName=DNS:model.test,IP:127.0.0.1`;
  execFileSync("openssl", args.split(/\s+/), { cwd, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const server = createServer({ key, cert }, (request, response) => {
    request.resume().on("end", () => response.end('{"usage":{"input_tokens":1,"output_tokens":1}}'));
  });
  return { ca: join(cwd, "cert"), port: await listen(server) };
}

test.each(["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"])("a private CA is trusted through %s", async (name) => {
  const { ca, port } = await privateModel();
  const { post } = await start({ model: access(`https://127.0.0.1:${port}`), env: { [name]: ca } });
  expect((await post("/v1/messages", CLAUDE)).status).toBe(200);
});

test("an untrusted certificate names the setting that mends it", async () => {
  const { port } = await privateModel();
  const { post, proxy } = await start({ model: access(`https://127.0.0.1:${port}`) });
  await post("/v1/messages", CLAUDE);
  expect(proxy.trouble()).toMatchObject({ kind: "misconfigured", remedy: expect.stringContaining("NODE_EXTRA_CA") });
  expect(proxy.usage().dollars).toBe(0);
});

test.each(["HTTPS_PROXY", "https_proxy"])("model requests share one tunnel through %s", async (name) => {
  const { ca, port } = await privateModel();
  const { address, seen } = await startUpstreamProxy(port);
  const env = { [name]: `http://me:p%40ss@${address}`, SSL_CERT_FILE: ca };
  const { post } = await start({ model: access("https://model.test"), env });
  expect((await post("/v1/messages", CLAUDE)).status).toBe(200);
  expect((await post("/v1/messages", CLAUDE)).status).toBe(200);
  expect(seen).toEqual([{ target: "model.test:443", authorization: `Basic ${btoa("me:p@ss")}` }]);
});

test("a certificate for another name is refused inside a tunnel", async () => {
  const { ca, port } = await privateModel();
  const { address } = await startUpstreamProxy(port);
  const { post, proxy } = await start({
    model: access("https://other.test"),
    env: { HTTPS_PROXY: address, SSL_CERT_FILE: ca },
  });
  await post("/v1/messages", CLAUDE);
  expect(proxy.trouble()?.kind).toBe("misconfigured");
});

test("a proxy that wants a password is a misconfiguration", async () => {
  const { address } = await startUpstreamProxy(0, 407);
  const { post, proxy } = await start({ model: access("https://model.test"), env: { HTTPS_PROXY: address } });
  await post("/v1/messages", CLAUDE);
  expect(proxy.trouble()).toMatchObject({ kind: "misconfigured", remedy: expect.stringContaining("HTTPS_PROXY") });
});

test("egress uses the runner's proxy, even for names that the runner cannot resolve", async () => {
  const { address, seen } = await startUpstreamProxy(await listen(createTcpServer((socket) => socket.end("banner"))));
  const env = { HTTPS_PROXY: address, HTTP_PROXY: address, no_proxy: "inside.test" };
  const { tunnel, call, proxy } = await start({ hosts: "any", env });
  const { stream } = await tunnel("packages.test:443");
  expect(await text(stream)).toBe("banner");
  expect((await call("GET", "http://packages.test/a")).body).toBe("from the upstream proxy");
  expect((await tunnel("inside.test:443")).status).toBe(502);
  expect(seen.map(({ target }) => target)).toEqual(["packages.test:443", "http://packages.test/a"]);
  expect(proxy.hosts().used).toEqual(["packages.test"]);
});
