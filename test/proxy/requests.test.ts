import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Endpoint, endpointAt, isForeign, upstreamUrl } from "../../src/proxy/model/endpoints.ts";
import { objection } from "../../src/proxy/model/policy.ts";
import { redactStream } from "../../src/proxy/model/redact.ts";
import { check } from "../../src/proxy/model/request.ts";
import { access, CLAUDE, GPT, KEY, serve, start, startWithModel } from "./rig.ts";

const SANDBOX = { "x-api-key": "dummy", authorization: "Bearer dummy", cookie: "a", "openai-project": "b" };
const holding = (block: object) => ({
  messages: [{ role: "user", content: [{ type: "tool_result", content: [block] }] }],
});

test("the sandbox's credentials are swapped for the real one", async () => {
  const { post, model } = await startWithModel();
  expect((await post("/v1/messages?beta=true", CLAUDE, { ...SANDBOX, "anthropic-version": "1" })).status).toBe(200);
  expect((await post("/v1/responses?x=1", GPT, { ...SANDBOX, "x-codex-exclude": "usage" })).status).toBe(200);
  expect(model.requests).toMatchObject([
    { path: "/v1/messages?beta=true", headers: { "x-api-key": KEY, "anthropic-version": "1" } },
    { path: "/v1/responses", headers: { authorization: `Bearer ${KEY}` } },
  ]);
  expect(JSON.stringify(model.requests.map(({ headers }) => headers))).not.toMatch(/dummy|cookie|project|exclude/);
});

test("a subscription token goes as a bearer, to Anthropic's paths only", async () => {
  const { post, model } = await startWithModel(undefined, { credential: { kind: "claude-oauth", value: `${KEY}\n` } });
  await post("/v1/messages", CLAUDE, { ...SANDBOX, "anthropic-beta": "a" });
  expect((await post("/v1/responses", GPT)).status).toBe(400);
  expect(model.requests).toMatchObject([
    { headers: { authorization: `Bearer ${KEY}`, "anthropic-beta": "a,oauth-2025-04-20" } },
  ]);
});

test("one provider's key is foreign to the other, but not to a gateway", () => {
  const holder = (value: string, baseUrl = "") => access(baseUrl, { credential: { kind: "api-key", value } });
  expect(isForeign(holder("sk-ant-1"), "openai")).toBe(true);
  expect(isForeign(holder("sk-proj-1"), "anthropic")).toBe(true);
  expect(isForeign(holder("sk-ant-1"), "anthropic")).toBe(false);
  expect(isForeign(holder("sk-1", "https://gateway.test"), "anthropic")).toBe(false);
});

test.each(["/ai", "/ai/", "/ai/v1", "/ai/v1/"])("a base URL may end in %s", (path) => {
  expect(upstreamUrl("openai", "/v1/responses", `https://g.test${path}`).href).toBe("https://g.test/ai/v1/responses");
});

test("only the agent's own inference paths are open", async () => {
  const { post, call, model } = await startWithModel(undefined, { providers: ["anthropic"] });
  for (const path of ["/v1/files", "/v1/messages/batches", "/v1/messages/../files", "//v1/messages", "/v1/responses"]) {
    expect((await post(path, CLAUDE)).status).toBe(404);
  }
  expect((await call("GET", "/v1/messages")).status).toBe(404);
  expect(model.requests).toEqual([]);
});

test.each([
  { tools: [{ type: "web_search_20250305" }] },
  { tools: [{ type: "invented_next_year" }] },
  { tools: [{ type: "tool_search" }] },
  { tools: [{ type: "shell", environment: { type: "container_auto" } }] },
  { tools: [{ type: "function", Type: "web_search" }] },
  { tools: { 0: { type: "web_search" } } },
  { input: [{ type: "additional_tools", tools: [{ type: "namespace", tools: [{ type: "hosted" }] }] }] },
  { input: [{ type: "item_reference", id: "a" }] },
  { tool_choice: { type: "web_search_preview" } },
  { mcp_servers: [{}] },
  { container: "a" },
  { background: true },
  { prompt: { id: "a" } },
  { web_search_options: {} },
  { n: 50 },
  { model: "gpt-4o-search-preview" },
  { model: "o3-deep-research" },
  { model: null },
  holding({ type: "tool_addition", tool: { definition: { type: "hosted" } } }),
  holding({ type: "image", source: { type: "url", url: "https://a.test" } }),
  holding({ type: "document", source: { type: "file", file_id: "a" } }),
  holding({ type: "input_image", image_url: "https://a.test" }),
  holding({ type: "image_url", image_url: { url: "https://a.test" } }),
  holding({ type: "input_file", file_url: "https://a.test" }),
])("refuses %j", (extra) => expect(objection({ ...GPT, ...extra })).toBeDefined());

test.each([
  { tools: [{ name: "a", input_schema: { properties: { url: "x", tools: 1 } } }, { type: "bash_20250124" }] },
  { tools: [{ type: "tool_search", execution: "client" }], background: false, mcp_servers: [] },
  holding({ type: "tool_use", input: { url: "https://a.test", type: "web_search" } }),
  holding({ type: "input_image", image_url: "data:image/png;base64,AAAA", file_id: null }),
])("allows %j", (extra) => expect(objection({ ...GPT, ...extra })).toBeUndefined());

test("the provider gets the body that was checked, less unknown fields", async () => {
  const { post } = await start({
    model: access(await serve(async (request, response) => response.end(await text(request)))),
  });
  const raw = '{"model":"m","tools":[{"type":"web_search"}],"tools":[],"service_tier":"priority","api_base":"x"}';
  expect((await post("/v1/responses", raw)).body).toBe('{"model":"m","tools":[]}');
});

test("a body that is huge, bushy, deep or not JSON is refused, and is no trouble of the loop", async () => {
  const { post, model, proxy } = await startWithModel();
  const deep = `{"model":"m","metadata":${"[".repeat(200_000)}${"]".repeat(200_000)}}`;
  expect((await post("/v1/responses", { ...GPT, input: "x".repeat(17 * 2 ** 20) })).status).toBe(413);
  expect((await post("/v1/responses", { ...GPT, input: Array(600_000).fill({}) })).status).toBe(413);
  expect((await post("/v1/responses", deep)).status).toBe(400);
  expect((await post("/v1/responses", "[")).status).toBe(400);
  expect([model.requests, proxy.trouble()]).toEqual([[], undefined]);
});

test("no body makes the check throw", () => {
  const key = fc.constantFrom("tools", "type", "input", "url", "definition", "max_tokens", "toString", "__proto__");
  const property = fc.property(fc.object({ key }), (extra) => {
    check(Buffer.from(JSON.stringify({ ...GPT, ...extra })), endpointAt("/v1/responses") as Endpoint);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([200, 400, 401])("the key does not come back in a reply with status %i", async (status) => {
  const reply = { status, body: { error: { message: `bad ${KEY}` } }, headers: { "request-id": KEY, "x-echo": KEY } };
  const { post, proxy } = await startWithModel(() => reply);
  expect(JSON.stringify([await post("/v1/messages", CLAUDE), proxy.trouble()])).not.toContain(KEY);
});

test("nor in a stream, wherever it is split", async () => {
  const whole = `the-${KEY} the`;
  for (let at = 0; at < whole.length; at++) {
    const chunks = (async function* () {
      yield* [whole.slice(0, at), whole.slice(at)];
    })();
    expect(await text(redactStream(chunks, KEY))).toBe("the-[redacted] the");
  }
});
