import { type Body, type Dialect, shellCall, textsOf } from "./dialect.ts";

export const google: Dialect = {
  read(body) {
    const given = (body.contents ?? []).filter(({ role }: Body) => role !== "model");
    const parts = [body.systemInstruction, ...given].flatMap((content) => content?.parts ?? []);
    const responses = parts.flatMap((part) => part.functionResponse?.response ?? []);
    return {
      prompt: textsOf(parts).join("\n"),
      results: responses.map(({ output, content, error }) => String(output ?? content ?? error)),
    };
  },

  answer(answer, tokens, body) {
    const tools = (body.tools ?? []).flatMap((tool: Body) => tool.functionDeclarations ?? []);
    // Text comes in two chunks, as a real stream cuts it anywhere.
    const parts =
      "run" in answer
        ? [{ functionCall: shellCall(answer.run, tools, "run_shell_command"), thoughtSignature: "c2lnbmVk" }]
        : [{ text: answer.say.slice(0, 3) }, { text: answer.say.slice(3) }];
    const promptTokenCount = tokens.input + tokens.cacheRead;
    const usage = {
      promptTokenCount,
      cachedContentTokenCount: tokens.cacheRead,
      candidatesTokenCount: tokens.output,
      totalTokenCount: promptTokenCount + tokens.output,
    };
    const chunk = (some: object[], last: boolean) => ({
      candidates: [{ index: 0, content: { role: "model", parts: some }, ...(last && { finishReason: "STOP" }) }],
      usageMetadata: last ? usage : { promptTokenCount },
      modelVersion: body.model,
    });
    return { whole: chunk(parts, true), events: parts.map((part, at) => chunk([part], at === parts.length - 1)) };
  },
};
