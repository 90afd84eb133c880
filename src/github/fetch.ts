import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { HttpClient } from "@actions/http-client";

const SILENCE_MS = 60_000;

type Init = { method: string; headers: Record<string, string>; body?: string };
type Reply = {
  status: number;
  statusText: string;
  url: string;
  headers: Map<string, string>;
  text(): Promise<string>;
  arrayBuffer(): Promise<Buffer>;
};

let client: HttpClient | undefined;

/**
 * As much of `fetch` as Octokit uses, over the runner's proxy settings. A real `fetch` takes longer to load than all
 * of an idle run's requests take to answer.
 */
export async function plainFetch(url: string, { method, headers, body }: Init): Promise<Reply> {
  client ??= new HttpClient("nightloop", [], { keepAlive: true, socketTimeout: SILENCE_MS });
  const { message } = await client.request(method, url, body ?? null, { ...headers, "accept-encoding": "gzip" });
  const received = await buffer(message);
  const content = message.headers["content-encoding"] === "gzip" ? gunzipSync(received) : received;
  return {
    status: message.statusCode ?? 0,
    statusText: message.statusMessage ?? "",
    url,
    headers: new Map(Object.entries(message.headers).map(([name, value]) => [name, String(value)])),
    text: async () => content.toString(),
    arrayBuffer: async () => content,
  };
}
