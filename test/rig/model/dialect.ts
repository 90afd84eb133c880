import { randomUUID } from "node:crypto";

// biome-ignore lint/suspicious/noExplicitAny: tests reach freely into what a real CLI sent
export type Body = any;
export type Answer = { run: string } | { say: string };
/** `input` leaves out cached tokens, for every provider. */
export type Tokens = { input: number; output: number; cacheRead: number; cacheWrite: number };

export type Dialect = {
  read(body: Body): { prompt: string; results: string[] };
  answer(answer: Answer, tokens: Tokens, body: Body): { whole: object; events: Body[] };
};

export function textsOf(content: Body): string[] {
  if (typeof content === "string") return [content];
  return (content ?? []).flatMap((part: Body) => (typeof part.text === "string" ? [part.text] : []));
}

/** OpenCode offers `bash` to every provider. The other CLIs each have a tool of their own. */
export function shellCall(command: string, offered: Body[] | undefined, usual: string) {
  return offered?.some(({ name }) => name === "bash")
    ? { name: "bash", args: { command, description: "Run a command" } }
    : { name: usual, args: { command } };
}

export function newId(prefix: string) {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}
