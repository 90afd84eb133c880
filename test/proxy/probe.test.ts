import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { type Probe, probeCredential } from "../../src/proxy/probe.ts";
import { type Options, type Reply, startModel } from "../rig/model.ts";
import { KEY, serve } from "./rig.ts";

const PROBE = { provider: "anthropic", credential: { kind: "api-key", value: KEY }, model: "m", env: {} } as const;

async function probing(probe: Partial<Probe>, options: Options = {}, reply: Reply = { say: "Hello" }) {
  const model = await startModel(() => reply, { key: KEY, ...options });
  onTestFinished(() => model.close());
  return { ...model, trouble: await probeCredential({ ...PROBE, baseUrl: model.url, ...probe }) };
}

describe.each(["anthropic", "openai", "google"] as const)("with %s", (provider) => {
  test("a good key costs no inference", async () => {
    expect(await probing({ provider })).toMatchObject({
      trouble: undefined,
      probes: [{ provider, body: { model: "m" } }],
      requests: [],
    });
  });

  test("a bad key needs mending", async () => {
    const { trouble } = await probing({ provider }, { key: "another" });
    expect(trouble).toMatchObject({ kind: "misconfigured", remedy: expect.stringContaining("api-key") });
  });

  test.each([404, 405, 403, 501])("a gateway that answers %i is asked for the shortest answer", async (status) => {
    const { trouble, requests } = await probing({ provider }, { counting: { status } });
    const limits = requests.map(
      ({ body }) => body.max_tokens ?? body.max_output_tokens ?? body.generationConfig.maxOutputTokens,
    );
    expect([trouble, limits]).toEqual([undefined, [provider === "openai" ? 16 : 1]]);
  });
});

test("a subscription token goes as a bearer, and has its own remedy", async () => {
  const credential = { kind: "claude-oauth", value: KEY } as const;
  const headers = { authorization: `Bearer ${KEY}`, "anthropic-beta": "oauth-2025-04-20" };
  expect(await probing({ credential })).toMatchObject({ trouble: undefined, probes: [{ headers }] });
  const { trouble } = await probing({ credential }, { key: "another" });
  expect(trouble).toHaveProperty("remedy", expect.stringContaining("setup-token"));
});

test.each<[Reply, string | undefined]>([
  [{ status: 404 }, "misconfigured"],
  [{ status: 200, body: "<html>" }, "misconfigured"],
  [{ status: 503, body: { error: { message: `down, ${KEY}` } } }, "outage"],
  [{ status: 400 }, undefined],
])("inference has the last word: %j", async (reply, kind) => {
  const { trouble } = await probing({}, { counting: { status: 404 } }, reply);
  expect(trouble?.kind).toBe(kind);
  expect(JSON.stringify([trouble])).not.toContain(KEY);
});

test("a dropped connection is an outage, and a base URL that is none needs mending", async () => {
  const baseUrl = await serve((request) => request.socket.destroy());
  expect(await probeCredential({ ...PROBE, baseUrl })).toHaveProperty("kind", "outage");
  expect(await probeCredential({ ...PROBE, baseUrl: "not a url" })).toHaveProperty("kind", "misconfigured");
});

test("it loads no library", async () => {
  const entryPoints = [`${import.meta.dirname}/../../src/proxy/probe.ts`];
  const { metafile } = await build({ entryPoints, bundle: true, platform: "node", write: false, metafile: true });
  expect(Object.keys(metafile.inputs).filter((path) => path.includes("node_modules"))).toEqual([]);
});
