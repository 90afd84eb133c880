import { expect, test } from "vitest";
import { Health } from "../../src/proxy/model/health.ts";
import type { Refusal, Reply } from "../rig/model.ts";
import { access, CLAUDE, GPT, serve, start, startWithModel } from "./rig.ts";

const RESET = Date.UTC(2100, 0, 1);
const saying = (status: number, error: object): Refusal => ({ status, body: { error } });

test.each<[string, Refusal, object | undefined]>([
  ["an expired key", { status: 401 }, { kind: "misconfigured", remedy: expect.stringContaining("api-key") }],
  ["no credit", saying(400, { message: "Your credit balance is too low." }), { kind: "misconfigured" }],
  ["no quota", saying(429, { code: "insufficient_quota" }), { kind: "misconfigured" }],
  ["an unknown model", { status: 404 }, { remedy: expect.stringContaining("agent.model") }],
  ["a redirect", { status: 302, headers: { location: "/" } }, { remedy: expect.stringContaining("base-url") }],
  ["a web page", { status: 200, body: "<html>" }, { remedy: expect.stringContaining("base-url") }],
  [
    "a subscription's limit",
    {
      status: 429,
      headers: {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": `${RESET / 1000}`,
      },
    },
    { kind: "usage-limit", resetsAt: RESET },
  ],
  [
    "a spending limit",
    saying(400, {
      message: "You have reached your specified API usage limits. Access returns on 2100-01-01 at 00:00 UTC.",
    }),
    { kind: "usage-limit", resetsAt: RESET },
  ],
  ["a plan's limit", saying(429, { type: "usage_limit_reached", resets_at: RESET / 1000 }), { resetsAt: RESET }],
  ["a long wait", { status: 429, headers: { "retry-after": "3600" } }, { kind: "usage-limit" }],
  ["a throttle", { status: 429, headers: { "retry-after": "2" } }, { kind: "outage" }],
  ["an overload", { status: 529, body: "not json" }, { kind: "outage" }],
  ["a long prompt", saying(400, { message: "prompt is too long" }), undefined],
  ["the agent's words, quoted", saying(400, { message: "Bad value: 'Your credit balance is too low'" }), undefined],
])("%s", async (_name, reply, trouble) => {
  const { post, proxy, halts } = await startWithModel(() => reply);
  const { status, headers } = await post("/v1/messages", CLAUDE);
  expect([proxy.trouble()]).toMatchObject([trouble]);
  const hopeless = trouble !== undefined && proxy.trouble()?.kind !== "outage";
  expect(halts).toHaveLength(hopeless ? 1 : 0);
  expect(status).toBe(hopeless ? 429 : reply.status);
  expect(headers["x-should-retry"] === "false").toBe(hopeless);
});

test("a success clears an outage, and after one an unknown model is the agent's own doing", async () => {
  const replies: Reply[] = [{ status: 500 }, { say: "hi" }, { status: 404 }];
  const { post, proxy } = await startWithModel(() => replies.shift() as Reply);
  const kinds = [];
  while (replies.length > 0) kinds.push(await post("/v1/messages", CLAUDE).then(() => proxy.trouble()?.kind));
  expect(kinds).toEqual(["outage", undefined, undefined]);
});

test("a dropped connection is an outage, and costs nothing", async () => {
  const { post, proxy } = await start({ model: access(await serve((request) => request.socket.destroy())) });
  expect((await post("/v1/responses", GPT)).status).toBe(502);
  expect([proxy.trouble()?.kind, proxy.usage().dollars]).toEqual(["outage", 0]);
});

test.each([
  [{ type: "error", error: { type: "overloaded_error" } }, "outage"],
  [{ type: "response.failed", response: { error: { code: "insufficient_quota" } } }, "misconfigured"],
  [{ type: "response.failed", response: { error: { code: "context_length_exceeded" } } }, undefined],
])("an error inside a stream: %j", async (event, kind) => {
  const data = `data: ${JSON.stringify(event)}\n\n`;
  const { post, proxy } = await startWithModel(() => ({
    status: 200,
    body: data,
    headers: { "content-type": "text/event-stream" },
  }));
  expect((await post("/v1/responses", GPT)).body).toBe(data);
  expect([proxy.trouble()?.kind, proxy.usage().dollars]).toEqual([kind, 0]);
});

test("a key with a line break in it is a misconfiguration", async () => {
  const { post, proxy } = await startWithModel(undefined, {
    credential: { kind: "api-key", value: "first-half\nsecond" },
  });
  await post("/v1/messages", CLAUDE);
  expect(proxy.trouble()?.kind).toBe("misconfigured");
});

test("an agent is told to wait briefly, and to give up once an outage has lasted", () => {
  const health = new Health(undefined);
  const outage = { kind: "outage", detail: "" } as const;
  const at = (now: number) => {
    health.note(outage, now);
    return health.replyTo(outage, "anthropic", { status: 429, headers: { "retry-after": "50" } }, now).headers;
  };
  expect(at(0)).toMatchObject({ "x-should-retry": "true", "retry-after": "10" });
  expect(at(30_000)).toMatchObject({ "x-should-retry": "false" });
});
