import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { Contract } from "../../src/contract/schema.ts";
import { ROOT } from "../rig/product.ts";

const schema = JSON.parse(readFileSync(join(ROOT, "dist/nightloop.schema.json"), "utf8"));
const isValid = new Ajv({ allowUnionTypes: true }).compile(schema);

const PARTS = { verify: "npm test", scope: ["src"], stop: "It works.", pause: { failures: 3 } };
const top = (more: object) => ({ goals: { backlog: { issues: "ready", ...PARTS } }, ...more });
const goal = (more: object) => ({ goals: { tidy: { task: "Tidy up.", ...PARTS, ...more } } });

describe("the JSON Schema that ships", () => {
  test.each([
    top({}),
    top({ agent: "Codex", "review-cap": "2", acceptance: false }),
    top({ agent: { name: "claude", model: "a-model" }, acceptance: { agent: { command: "sh check" } } }),
    top({ acceptance: true, window: { days: "mon-fri" }, tests: "spec" }),
    top({ sandbox: { engine: "docker", ports: 5432, network: [], env: { A: 1, B: true, C: "c" } } }),
    goal({ scope: "src", pause: "A fix needs a new dependency." }),
    goal({ verify: ["npm run lint", { run: "npm test", repeat: 3, timeout: "5m" }] }),
    goal({ verify: { run: "npm test" }, items: ["a", "b"], every: "7d" }),
    goal({ items: { from: "ls" }, budget: { dollars: 2.5 } }),
    goal({ items: "a" }),
    Contract.parse(top({})),
  ])("accepts what nightloop does (%#)", (contract) => {
    expect([Contract.safeParse(contract).success, isValid(contract), isValid.errors]).toEqual([true, true, null]);
  });

  test.each([
    {},
    top({ reviewcap: 2 }),
    top({ "review-cap": 0 }),
    top({ "review-cap": "many" }),
    top({ agent: "cloud" }),
    top({ agent: { nmae: "claude" } }),
    top({ acceptance: { minute: 5 } }),
    top({ app: { start: "npm start" } }),
    top({ sandbox: { engine: "podman" } }),
    goal({ scopes: ["src"] }),
    goal({ scope: [] }),
    goal({ verify: true }),
    goal({ verify: [{ run: "npm test", repeats: 3 }] }),
    goal({ items: { form: "ls" } }),
    goal({ pause: { failurs: 3 } }),
    ...Object.keys(PARTS).map((part) => goal({ [part]: undefined })),
  ])("rejects what nightloop does (%#)", (contract) => {
    expect([Contract.safeParse(contract).success, isValid(contract)]).toEqual([false, false]);
  });

  test("has every top-level key", () => {
    expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(Object.keys(Contract.parse(top({})))));
  });
});
