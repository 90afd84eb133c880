import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { access, CLAUDE, GPT, serve, start, startWithModel } from "./rig.ts";

const usage = { input: 1000, output: 500, cacheRead: 10_000, cacheWrite: 2000 };
const OPENING = { type: "message_start", message: { usage: { input_tokens: 5000, output_tokens: 1 } } };
const DELTA = { type: "content_block_delta", delta: { text: "word ".repeat(600) } };

async function streaming(events: object[], ending: "end" | "hang") {
  const url = await serve(async (request, response) => {
    await text(request);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
    if (ending === "end") response.end();
  });
  return start({ model: access(url) });
}

test.each([true, false])("Anthropic's tokens are priced, cache included (stream: %s)", async (stream) => {
  const { post, proxy } = await startWithModel(() => ({ say: "hi", usage }));
  await post("/v1/messages", { ...CLAUDE, stream });
  const dollars = expect.closeTo((1000 * 4 + 500 * 20 + 10_000 * 0.2 + 2000 * 5) / 1e6, 6);
  expect(proxy.usage()).toEqual({ dollars, inputTokens: 13_000, outputTokens: 500, requests: 1 });
});

test.each([true, false])("OpenAI's tokens are priced, cache included (stream: %s)", async (stream) => {
  const { post, proxy } = await startWithModel(() => ({ say: "hi", usage }));
  await post("/v1/responses", { ...GPT, stream });
  const dollars = expect.closeTo((1000 * 2 + 500 * 10 + 10_000 * 0.1) / 1e6, 6);
  expect(proxy.usage()).toEqual({ dollars, inputTokens: 11_000, outputTokens: 500, requests: 1 });
});

test("a chat stream is metered", async () => {
  const events = [{ choices: [{ finish_reason: "stop" }] }, { usage: { prompt_tokens: 70, completion_tokens: 7 } }];
  const { post, proxy } = await streaming(events, "end");
  await post("/v1/chat/completions", { ...GPT, stream: true });
  expect([proxy.usage(), proxy.trouble()]).toMatchObject([{ inputTokens: 70, outputTokens: 7 }, undefined]);
});

test("compaction on the provider's side is counted", async () => {
  const last = { input_tokens: 10, output_tokens: 1 };
  const body = { usage: { ...last, iterations: [{ input_tokens: 900, output_tokens: 90 }, last] } };
  const { post, proxy } = await startWithModel(() => ({ status: 200, body }));
  await post("/v1/messages", CLAUDE);
  expect(proxy.usage()).toMatchObject({ inputTokens: 910, outputTokens: 91 });
});

test("an unknown model is charged at its provider's dearest price, and named", async () => {
  const { post, proxy } = await startWithModel();
  await post("/v1/messages", { ...CLAUDE, model: "claude-unheard-of" });
  expect(proxy.usage().dollars).toBeCloseTo((1000 * 15 + 100 * 75) / 1e6, 6);
  await post("/v1/messages", { ...CLAUDE, model: "anthropic/claude-opus-5-5" });
  expect(proxy.unpricedModels()).toEqual(["claude-unheard-of"]);
});

test("counting tokens and failed requests are free", async () => {
  const { post, proxy } = await startWithModel(() => ({ status: 500 }));
  expect((await post("/v1/messages/count_tokens", CLAUDE)).status).toBe(200);
  await post("/v1/messages", CLAUDE);
  expect(proxy.usage()).toMatchObject({ dollars: 0, requests: 0 });
});

test("a stream that the provider cuts short is charged for what came, and is an outage", async () => {
  const { post, proxy } = await streaming([OPENING, DELTA], "end");
  await expect(post("/v1/messages", CLAUDE)).rejects.toThrow();
  expect(proxy.usage()).toMatchObject({ inputTokens: 5000, outputTokens: 1000 });
  expect(proxy.trouble()?.kind).toBe("outage");
});

test("events arrive before the stream ends, and hanging up on it is charged but is no trouble", async () => {
  const { open, proxy } = await streaming([{ type: "response.output_text.delta", delta: "word ".repeat(600) }], "hang");
  const reply = await open("POST", "/v1/responses", { ...GPT, input: "x".repeat(30_000) });
  await once(reply, "data");
  reply.destroy();
  await expect.poll(() => proxy.usage().inputTokens).toBeGreaterThanOrEqual(10_000);
  expect(proxy.usage().outputTokens).toBeGreaterThanOrEqual(1000);
  expect(proxy.trouble()).toBeUndefined();
});

test("closing charges a request that has had no answer yet", async () => {
  const { post, proxy, model } = await startWithModel(() => ({ say: "late", delayMs: 600_000 }));
  post("/v1/messages", CLAUDE).catch(() => {});
  await expect.poll(() => model.requests).toHaveLength(1);
  await proxy.close();
  expect(proxy.usage().dollars).toBeGreaterThan(0);
});

test("parallel requests pass the budget by one at most, and the rest are cut off", async () => {
  const script = () => ({ say: "hi", usage: { input: 10, output: 1000 }, delayMs: 20 });
  const { post, proxy, model, halts } = await startWithModel(script, { dollars: 0.05 });
  const replies = await Promise.all(Array.from({ length: 30 }, () => post("/v1/messages", CLAUDE)));
  expect(model.requests).toHaveLength(3);
  const last = replies.find(({ status }) => status === 429);
  expect(last).toMatchObject({
    headers: { "x-should-retry": "false" },
    body: expect.stringContaining("insufficient_quota"),
  });
  expect([proxy.trouble(), halts]).toEqual([{ kind: "budget" }, [{ kind: "budget" }]]);
});

test("with room in the budget, requests run side by side", async () => {
  const waiting: (() => void)[] = [];
  const { post } = await startWithModel(async () => {
    await new Promise<void>((go) => waiting.push(go) === 4 && waiting.map((each) => each()));
    return { say: "hi" };
  });
  const replies = await Promise.all([1, 2, 3, 4].map(() => post("/v1/messages", CLAUDE)));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
});
