import { randomUUID } from "node:crypto";

// biome-ignore lint/suspicious/noExplicitAny: tests reach freely into what a real CLI sent
export type Body = any;
export type Answer = { run: string } | { say: string };
/** `input` leaves out cached tokens, for either provider. */
export type Tokens = { input: number; output: number; cacheRead: number; cacheWrite: number };

export type Dialect = {
  read(body: Body): { prompt: string; results: string[] };
  answer(answer: Answer, tokens: Tokens, body: Body): { whole: object; events: ({ type: string } & Body)[] };
};

export function textsOf(content: Body): string[] {
  if (typeof content === "string") return [content];
  return (content ?? []).flatMap((part: Body) => (typeof part.text === "string" ? [part.text] : []));
}

export function newId(prefix: string) {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}
