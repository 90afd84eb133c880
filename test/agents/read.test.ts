import fc from "fast-check";
import { expect, test } from "vitest";
import { describeAgent } from "../../src/agents/describe.ts";

const NAMES = ["claude", "codex", "gemini", "opencode"] as const;
const read = (name: (typeof NAMES)[number], event: object) => describeAgent({ name }).read(JSON.stringify(event));

test.each(NAMES)("%s reads any line, and its progress is one short plain line", (name) => {
  const words = `system init api_retry assistant user result success tool_use Bash Edit error failed thread.started
    item.started item.completed turn.failed agent_message command_execution file_change message text tool_result bash`.split(
    /\s+/,
  );
  const keys =
    "subtype message content item text name input command error errors result changes status is_error toString part state tool data role parameters";
  const word = fc.constantFrom(...words);
  const values = [word, fc.string({ unit: "binary", maxLength: 400, size: "max" }), fc.constantFrom(null, true, 1)];
  const fields = fc.object({ key: fc.constantFrom("type", ...keys.split(" ")), values, maxDepth: 3 });
  const event = fc.tuple(word, fields).map(([type, rest]) => JSON.stringify({ ...rest, type }));
  const property = fc.property(fc.oneof(event, fc.json(), fc.string({ unit: "binary" })), (line) => {
    for (const found of describeAgent({ name }).read(line)) {
      if (found.kind === "progress") expect(found.text).toMatch(/^\P{Cc}{1,241}$/u);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("a result that says both success and is_error is a failure", () => {
  const events = read("claude", { type: "result", subtype: "success", is_error: true, result: "API Error" });
  expect(events.at(-1)).toEqual({ kind: "finished", error: "API Error" });
});

test("edits are named", () => {
  const content = [{ type: "tool_use", name: "Write", input: { file_path: "a.js" } }];
  const item = { type: "file_change", changes: [{ path: "a.js" }] };
  expect(read("claude", { type: "assistant", message: { content } })).toEqual([
    { kind: "progress", text: "edit a.js" },
  ]);
  expect(read("codex", { type: "item.completed", item })).toEqual([{ kind: "progress", text: "edit a.js" }]);
});

test("Gemini's fragments are one message, and those of a killed turn are dropped", () => {
  const agent = describeAgent({ name: "gemini" });
  const fragment = (content: string) => ({ type: "message", role: "assistant", content });
  const events = [
    fragment("Cut o"),
    { type: "init" },
    fragment("All "),
    fragment("done."),
    { type: "result", status: "success" },
  ];
  expect(events.flatMap((event) => agent.read(JSON.stringify(event))).slice(1)).toEqual([
    { kind: "said", text: "All done." },
    { kind: "finished" },
  ]);
});

test("OpenCode's provider follows its model", () => {
  expect(describeAgent({ name: "opencode", model: "openai/team/gpt" })).toMatchObject({
    providers: ["openai"],
    model: "team/gpt",
  });
  for (const model of ["claude-opus-5-5", "mistral/large", "openai/"]) {
    expect(() => describeAgent({ name: "opencode", model })).toThrow(/does not name a provider/);
  }
});

test("a session id that could pass for an option is ignored", () => {
  expect(read("codex", { type: "thread.started", thread_id: "--trust" })).toEqual([]);
});

test("a command runs under sh, finds the providers at the proxy, and its lines are progress", () => {
  const agent = describeAgent({ command: "my-agent --go" });
  const proxyUrl = "http://127.0.0.1:1";
  expect(
    agent.launch({ installed: "", repo: "/r", home: "/h", proxyUrl, credential: "api-key", rootFiles: [] }),
  ).toMatchObject({
    argv: ["sh", "-c", "my-agent --go"],
    env: { ANTHROPIC_BASE_URL: proxyUrl, OPENAI_BASE_URL: `${proxyUrl}/v1` },
  });
  expect(agent.read('  {"type":"result"}')).toEqual([{ kind: "progress", text: '  {"type":"result"}' }]);
});
