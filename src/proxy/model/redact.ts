/** Anything shorter is a placeholder for a gateway that needs no key, and would match ordinary text. */
const MIN_KEY_LENGTH = 8;

export function redact(text: string, key: string): string {
  return key.length < MIN_KEY_LENGTH ? text : text.replaceAll(key, "[redacted]");
}

/** Holds back only an ending that could be the start of the key, so whole events pass at once. */
export async function* redactStream(chunks: AsyncIterable<string>, key: string): AsyncGenerator<string> {
  let held = "";
  for await (const chunk of chunks) {
    const text = redact(held + chunk, key);
    let cut = Math.max(0, text.length - key.length + 1);
    while (cut < text.length && !key.startsWith(text.slice(cut))) cut++;
    held = text.slice(cut);
    if (cut > 0) yield text.slice(0, cut);
  }
  if (held) yield held;
}
