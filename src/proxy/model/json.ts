/** For a whole reply, or one event of a stream. */
export const MAX_REPLY_CHARS = 16 * 2 ** 20;

export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function parseObject(text: string): Json | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export async function readWhole(answer: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const chunk of answer) {
    text += chunk;
    if (text.length > MAX_REPLY_CHARS) throw new Error("its answer is too large");
  }
  return text;
}
