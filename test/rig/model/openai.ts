import { type Answer, type Body, type Dialect, newId, shellCall, textsOf } from "./dialect.ts";

export const openai: Dialect = {
  read(body) {
    const items = itemsOf(body);
    const contents = items.filter(({ role }) => role && role !== "assistant").map((item) => item.content);
    return {
      prompt: [body.instructions, ...contents].flatMap(textsOf).join("\n"),
      results: items.filter(({ type }) => /_call_output$/.test(type)).map((item) => textsOf(item.output).join("\n")),
    };
  },

  answer(answer, tokens, body) {
    const item = outputItem(answer, body);
    const input = tokens.input + tokens.cacheRead;
    const response = { id: newId("resp"), object: "response", created_at: 1, model: body.model };
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: tokens.cacheRead },
      output_tokens: tokens.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: input + tokens.output,
    };
    const whole = { ...response, status: "completed", output: [item], usage };
    return {
      whole,
      events: [
        { type: "response.created", response },
        {
          type: "response.output_item.added",
          output_index: 0,
          item: "say" in answer ? { ...item, content: [] } : item,
        },
        ...("say" in answer ? [{ type: "response.output_text.delta", item_id: item.id, delta: answer.say }] : []),
        { type: "response.output_item.done", output_index: 0, item },
        { type: "response.completed", response: whole },
      ],
    };
  },
};

function itemsOf(body: Body): Body[] {
  return typeof body.input === "string" ? [{ role: "user", content: body.input }] : (body.input ?? []);
}

function outputItem(answer: Answer, body: Body) {
  if ("say" in answer) {
    return {
      type: "message",
      id: newId("msg"),
      role: "assistant",
      content: [{ type: "output_text", text: answer.say, annotations: [] }],
    };
  }
  const call = { id: newId("fc"), call_id: newId("call"), status: "completed" };
  const shell = shellCall(answer.run, body.tools, "exec_command");
  if (shell.name === "bash")
    return { ...call, type: "function_call", name: "bash", arguments: JSON.stringify(shell.args) };
  const args = JSON.stringify({ cmd: answer.run, yield_time_ms: 30_000 });
  // In code mode, which newer models use, Codex takes JavaScript that calls its tools.
  return itemsOf(body).some(({ type }) => type === "additional_tools")
    ? { ...call, type: "custom_tool_call", name: "exec", input: codeFor(args) }
    : { ...call, type: "function_call", name: "exec_command", arguments: args };
}

function codeFor(args: string) {
  return `// @exec: {"yield_time_ms": 60000}\ntext(await tools.exec_command(${args}))`;
}
