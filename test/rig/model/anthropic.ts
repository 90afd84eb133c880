import { type Body, type Dialect, newId, shellCall, textsOf } from "./dialect.ts";

export const anthropic: Dialect = {
  read(body) {
    const contents = (body.messages ?? []).filter(({ role }: Body) => role !== "assistant").map((m: Body) => m.content);
    return {
      prompt: [body.system, ...contents].flatMap(textsOf).join("\n"),
      results: contents
        .flat()
        .filter((block: Body) => block.type === "tool_result")
        .map((block: Body) => textsOf(block.content).join("\n")),
    };
  },

  answer(answer, tokens, body) {
    const { name, args } = shellCall("run" in answer ? answer.run : "", body.tools, "Bash");
    const block =
      "run" in answer
        ? { type: "tool_use", id: newId("toolu"), name, input: args }
        : { type: "text", text: answer.say };
    const [opening, delta] =
      "run" in answer
        ? [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }]
        : [{ text: "" }, { type: "text_delta", text: answer.say }];
    const stop = { stop_reason: "run" in answer ? "tool_use" : "end_turn", stop_sequence: null };
    const usage = {
      input_tokens: tokens.input,
      cache_read_input_tokens: tokens.cacheRead,
      cache_creation_input_tokens: tokens.cacheWrite,
    };
    const message = { id: newId("msg"), type: "message", role: "assistant", model: body.model };
    return {
      whole: { ...message, ...stop, content: [block], usage: { ...usage, output_tokens: tokens.output } },
      events: [
        { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
        { type: "content_block_start", index: 0, content_block: { ...block, ...opening } },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: stop, usage: { output_tokens: tokens.output } },
        { type: "message_stop" },
      ],
    };
  },
};
