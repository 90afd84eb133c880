import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestOptions, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { build } from "esbuild";
import { DUMMY_KEY, ROOT } from "../rig/product.ts";
import { inFolder, median, type Row } from "./measure.ts";

const event = (data: { type: string; [key: string]: unknown }) =>
  `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
const MEGABYTE = event({
  type: "content_block_delta",
  index: 0,
  delta: { type: "text_delta", text: "x".repeat(900) },
}).repeat(1000);

/** Streams as many megabytes as the request's `max_tokens`, less one. */
const upstream = () =>
  createServer(async (incoming, response) => {
    let body = "";
    for await (const chunk of incoming) body += chunk;
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(
      event({
        type: "message_start",
        message: { model: "claude-opus-5-5", usage: { input_tokens: 10, output_tokens: 1 } },
      }),
    );
    for (let sent = 1; sent < JSON.parse(body).max_tokens; sent++)
      if (!response.write(MEGABYTE)) await once(response, "drain");
    response.end(event({ type: "message_delta", usage: { output_tokens: 5 } }) + event({ type: "message_stop" }));
  }).listen(0, "127.0.0.1");

/** Milliseconds to the first byte of the reply, which is then read to its end. */
async function ask(target: RequestOptions, megabytes = 0) {
  const body = JSON.stringify({
    model: "claude-opus-5-5",
    stream: true,
    max_tokens: megabytes + 1,
    messages: [{ role: "user", content: "word ".repeat(20_000) }],
  });
  const started = performance.now();
  const [reply] = await once(
    request({ ...target, method: "POST", path: "/v1/messages", headers: { "content-type": "application/json" } }).end(
      body,
    ),
    "response",
  );
  if (reply.statusCode !== 200) throw new Error(`The proxy answered ${reply.statusCode}`);
  let first: number | undefined;
  for await (const _ of reply) first ??= performance.now() - started;
  return first ?? Number.NaN;
}

/** The proxy in a process of its own, so that its memory is its own. */
export const proxy = () =>
  inFolder(async (folder): Promise<Row[]> => {
    const server = upstream();
    await once(server, "listening");
    const direct = { host: "127.0.0.1", port: (server.address() as AddressInfo).port };
    const proxied = { socketPath: join(folder, "socket") };
    const model = {
      providers: ["anthropic"],
      credential: { kind: "api-key", value: DUMMY_KEY },
      baseUrl: `http://127.0.0.1:${direct.port}`,
      dollars: 1e9,
    };
    const contents = `import { openProxy } from "./src/proxy/open.ts"; openProxy(${JSON.stringify({ socket: proxied.socketPath, hosts: [], env: {}, model })}).then(() => console.log());`;
    await build({
      stdin: { contents, resolveDir: ROOT },
      bundle: true,
      platform: "node",
      outfile: join(folder, "proxy.cjs"),
    });
    const child = spawn(process.execPath, [join(folder, "proxy.cjs")], { stdio: ["ignore", "pipe", "inherit"] });
    try {
      await once(child.stdout, "data");
      const added: number[] = [];
      while (added.length < 200) added.push((await ask(proxied)) - (await ask(direct)));
      const peakAfter = async (megabytes: number) => {
        await ask(proxied, megabytes);
        return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024);
      };
      const [short, long] = [await peakAfter(100), await peakAfter(1000)];
      return [
        {
          what: "Proxy: added to first byte, on a 100 KB request",
          measured: `${median(added).toFixed(1)} ms`,
          target: "under 5 ms",
          met: median(added) < 5,
        },
        {
          what: "Proxy: peak memory after streams of 100 MB and 1 GB",
          measured: `${short} MB, ${long} MB`,
          target: "flat",
          met: long < short * 1.25,
        },
      ];
    } finally {
      child.kill();
      server.close();
    }
  });
