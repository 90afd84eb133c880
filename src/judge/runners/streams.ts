// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with one
const COLOUR = /\x1b\[[\d;?]*[A-Za-z]/g;
// pnpm, turbo, lerna, concurrently and yarn, docker compose.
const PREFIX = /^(?:[\w@./-]+[ :][\w:.-]+:|@[\w./-]+:|\[[\w@./:-]+\]:?|[\w.-]+-\d+ +\|)(?: |$)/;
// No result line is longer, and the cap bounds what any pattern can cost.
const LONGEST_LINE = 1000;

export function withoutColour(text: string): string {
  return text.replace(COLOUR, "");
}

/**
 * The output itself, then the lines behind each prefix, since parallel tasks interleave. Prefixed lines stay in the
 * first stream too: patterns are anchored, so they count once, and a line that only looks prefixed is not lost.
 */
export function streams(output: string): string[] {
  const whole: string[] = [];
  const tasks = new Map<string, string[]>();
  for (const raw of withoutColour(output).split(/\r\n|[\r\n\u2028\u2029]/)) {
    whole.push(clip(raw));
    const event = goEvent(raw);
    const [task, line] = event ?? prefixed(raw) ?? [];
    if (task === undefined || line === undefined) continue;
    // A prefix that occurs once is chatter, and is dropped below. A Go package can have just one line.
    const lines = tasks.get(task) ?? (event ? [""] : []);
    lines.push(clip(line));
    tasks.set(task, lines);
  }
  return [whole, ...[...tasks.values()].filter((lines) => lines.length > 1)].map((lines) => `${lines.join("\n")}\n`);
}

function clip(line: string): string {
  return line.slice(0, LONGEST_LINE).trimEnd();
}

function prefixed(line: string): [string, string] | undefined {
  const prefix = PREFIX.exec(line.slice(0, LONGEST_LINE))?.[0];
  return prefix === undefined ? undefined : [prefix.trimEnd(), line.slice(prefix.length)];
}

/** `go test -json` wraps each line that `-v` would print. */
function goEvent(line: string): [string, string] | undefined {
  if (!/^\{"(?:Time|Action|ImportPath)":.*\}$/.test(line)) return undefined;
  try {
    const { Package, Output } = JSON.parse(line);
    return typeof Output === "string" ? [typeof Package === "string" ? Package : "", Output] : undefined;
  } catch {
    return undefined;
  }
}
