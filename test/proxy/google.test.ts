import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { isForeign, upstreamUrl } from "../../src/proxy/model/endpoints.ts";
import type { Refusal } from "../rig/model.ts";
import { access, KEY, serve, start, startWithModel } from "./rig.ts";

const MODEL = "/v1beta/models/gemini-3.1-pro-preview";
const WHOLE = `${MODEL}:generateContent`;
const STREAM = `${MODEL}:streamGenerateContent?alt=sse`;
const ASK = { contents: [{ role: "user", parts: [{ text: "hi" }] }] };
const GOOGLE = { providers: ["google"] } as const;
const holding = (part: object) => ({ contents: [{ parts: [part] }] });
const saying = (code: number, error: object): Refusal => ({ status: code, body: { error: { code, ...error } } });
const streaming = (...chunks: object[]): Refusal => ({
  status: 200,
  headers: { "content-type": "text/event-stream" },
  body: chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`).join(""),
});

test("the sandbox's key is swapped for the real one, in the header and the query", async () => {
  const { post, model } = await startWithModel(undefined, GOOGLE);
  const sandbox = { "x-goog-api-key": "dummy", "x-goog-user-project": "dummy" };
  expect((await post(`${STREAM}&key=dummy`, ASK, sandbox)).status).toBe(200);
  expect(model.requests).toMatchObject([{ path: STREAM, headers: { "x-goog-api-key": KEY } }]);
  expect(JSON.stringify(model.requests)).not.toContain("dummy");
});

test("Google's keys and the others' stay apart, and a base URL may end in /v1beta", () => {
  const holder = (value: string) => access("", { credential: { kind: "api-key", value } });
  expect(isForeign(holder("AIza1"), "google")).toBe(false);
  expect(isForeign(holder("AIza1"), "openai")).toBe(true);
  expect(isForeign(holder("sk-ant-1"), "google")).toBe(true);
  expect(upstreamUrl("google", WHOLE, "https://g.test/v1beta/").href).toBe(`https://g.test${WHOLE}`);
});

test.each([
  "/v1beta/files",
  "/v1beta/cachedContents",
  "/v1beta/models/../files:generateContent",
  `${MODEL}:batchGenerateContent`,
  `${MODEL}:streamGenerateContent`,
  "/v1/messages",
])("%s is closed", async (path) => {
  const { post, model } = await startWithModel(undefined, GOOGLE);
  expect([(await post(path, ASK)).status, model.requests]).toEqual([404, []]);
});

test.each([
  { tools: [{ googleSearch: {} }] },
  { tools: [{ functionDeclarations: [], url_context: {} }] },
  { tools: [{ inventedNextYear: {} }] },
  { tools: { codeExecution: {} } },
  { cachedContent: "cachedContents/a" },
  { generation_config: { candidate_count: "8" } },
  holding({ fileData: { fileUri: "https://a.test" } }),
  holding({ functionResponse: { parts: [{ file_data: { file_uri: "https://a.test" } }] } }),
])("refuses %j", async (extra) => {
  const { post, model } = await startWithModel(undefined, GOOGLE);
  expect([(await post(WHOLE, { ...ASK, ...extra })).status, model.requests]).toEqual([400, []]);
});

test("a tool's own data passes whatever it is called, and unknown fields do not", async () => {
  const echo = await serve(async (request, response) => response.end(await text(request)));
  const { post } = await start({ model: access(echo, GOOGLE) });
  const body = {
    ...holding({ functionCall: { args: { fileUri: "a" } } }),
    tools: [{ functionDeclarations: [{ parametersJsonSchema: { properties: { tools: {} } } }] }],
  };
  expect(JSON.parse((await post(WHOLE, { ...body, model: "other", serviceTier: "priority" })).body)).toEqual(body);
});

test.each([WHOLE, STREAM])("%s is priced, cache included, and counting is free", async (path) => {
  const usage = { input: 1000, output: 500, cacheRead: 10_000 };
  const { post, proxy } = await startWithModel(() => ({ say: "hello", usage }), GOOGLE);
  await post(path, ASK);
  expect((await post(`${MODEL}:countTokens`, ASK)).status).toBe(200);
  const dollars = expect.closeTo((1000 * 2 + 10_000 * 0.2 + 500 * 12) / 1e6, 6);
  expect(proxy.usage()).toEqual({ dollars, inputTokens: 11_000, outputTokens: 500, requests: 1 });
});

test("thinking is output, and a model with no price is not free", async () => {
  const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, thoughtsTokenCount: 700 };
  const reply = streaming({ candidates: [{ finishReason: "STOP" }], usageMetadata });
  const { post, proxy } = await startWithModel(() => reply, GOOGLE);
  await post("/v1beta/models/unheard-of:streamGenerateContent?alt=sse", ASK);
  expect([proxy.usage().outputTokens, proxy.unpricedModels()]).toEqual([705, ["unheard-of"]]);
  expect(proxy.usage().dollars).toBeGreaterThan(0.01);
});

test("a stream that is cut short is an outage, and is charged by estimate", async () => {
  const content = { parts: [{ text: "word ".repeat(600) }] };
  const reply = streaming({ candidates: [{ content }], usageMetadata: { promptTokenCount: 5000 } });
  const { post, proxy } = await startWithModel(() => reply, GOOGLE);
  await post(STREAM, ASK).catch(() => {});
  await proxy.close();
  expect([proxy.trouble()?.kind, proxy.usage().inputTokens]).toEqual(["outage", 5000]);
  expect(proxy.usage().outputTokens).toBeGreaterThan(1000);
});

const quota = (quotaId: string) => ({ details: [{ violations: [{ quotaId }] }, { retryDelay: "22s" }] });
const mend = (word: string) => ({ kind: "misconfigured", remedy: expect.stringContaining(word) });

test.each<[string, Refusal, object | undefined]>([
  ["a bad key", saying(400, { details: [{ reason: "API_KEY_INVALID" }] }), mend("api-key")],
  ["no credit", saying(429, { message: "Your prepayment credits are depleted." }), mend("credit")],
  ["a region that is not served", saying(400, { status: "FAILED_PRECONDITION" }), mend("region")],
  ["a model outside the tier", saying(429, { message: "Quota exceeded, limit: 0, model: a" }), mend("billing")],
  ["an unknown model", saying(404, { status: "NOT_FOUND" }), mend("agent.model")],
  ["a daily quota", saying(429, quota("RequestsPerDayPerProject")), { kind: "usage-limit", resetsAt: undefined }],
  ["a long wait", saying(429, { details: [{ retryDelay: "3600.5s" }] }), { resetsAt: expect.any(Number) }],
  [
    "a spending cap",
    saying(429, { message: "Your project has exceeded its monthly spending cap." }),
    { kind: "usage-limit" },
  ],
  ["a throttle", saying(429, quota("RequestsPerMinutePerProject")), { kind: "outage" }],
  ["an error inside a stream", streaming({ error: { code: 503, status: "UNAVAILABLE" } }), { kind: "outage" }],
  ["a blocked prompt", streaming({ promptFeedback: { blockReason: "OTHER" } }), undefined],
  ["a bad request", saying(400, { status: "INVALID_ARGUMENT" }), undefined],
])("%s", async (_name, reply, trouble) => {
  const { post, proxy } = await startWithModel(() => reply, GOOGLE);
  await post(STREAM, ASK);
  expect([proxy.trouble()]).toMatchObject([trouble]);
});
