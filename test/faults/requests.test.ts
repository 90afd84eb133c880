import fc from "fast-check";
import { expect, test } from "vitest";
import { type Endpoint, endpointAt } from "../../src/proxy/model/endpoints.ts";
import { check } from "../../src/proxy/model/request.ts";

const endpoint = fc
  .constantFrom(
    "/v1/messages",
    "/v1/responses",
    "/v1/chat/completions",
    "/v1beta/models/gemini-2.5-pro:generateContent",
  )
  .map((path) => endpointAt(path) as Endpoint);
const key = fc.constantFrom(
  ...["messages", "contents", "input", "content", "source", "parts", "tools", "type", "url", "stream", "unknown"],
  ...["max_tokens", "max_output_tokens", "generationConfig", "maxOutputTokens", "__proto__", "toString"],
);
const body = fc.object({ key }).map((fields) => Buffer.from(JSON.stringify({ model: "m", ...fields })));

test("any request to any provider is refused, or sent on as a body that would itself pass", () => {
  const seen = { refused: 0, sent: 0 };
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  const property = fc.property(endpoint, fc.oneof(body, body, bytes), (to, raw) => {
    const result = check(raw, to);
    seen["payload" in result ? "sent" : "refused"]++;
    if (!("payload" in result)) return void expect(result.status).toBe(400);
    expect(check(result.payload, to)).toEqual(result);
    expect(JSON.parse(String(result.payload))).not.toHaveProperty("unknown");
    expect(result.maxOutput > 0 && result.maxOutput <= 1e6).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(Math.min(seen.refused, seen.sent)).toBeGreaterThan(300);
});
