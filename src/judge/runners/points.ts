import type { Test } from "./types.ts";

/** One `ok` or `not ok` line of TAP. */
export type Point = Test & {
  depth: number;
  /** It sums up other points, so it is no assertion itself. */
  parent: boolean;
  /** node:test says so in the point's diagnostics. */
  suite: boolean;
  /** Producers time tests, never assertions. */
  timed: boolean;
  /** The last comment before it, which is how tape names a test. */
  heading?: { title: string };
};

const POINT = /^(?<not>not )?ok(?: \d+)?(?: -)?(?: (?<text>.*))?$/;
const DIRECTIVE = /(?:^| )# (?:(?<skip>skip|todo)\b|time=)/i;

export function points(body: string): Point[] {
  const found: Point[] = [];
  let heading: Point["heading"];
  let diagnostics: number | undefined;
  // Subtests come either before their parent's point, or after it in braces.
  let closed = false;
  for (const line of body.split("\n")) {
    const text = line.trimStart();
    const depth = line.length - text.length;
    const last = found.at(-1);
    // Diagnostics can quote anything, TAP included.
    if (diagnostics !== undefined && (text === "" || depth >= diagnostics)) {
      if (depth === diagnostics && text === "type: 'suite'" && last) last.suite = true;
      if (depth === diagnostics && text === "...") diagnostics = undefined;
      continue;
    }
    diagnostics = text === "---" && last && depth === last.depth + 2 ? depth : undefined;
    if (/^# (?!Subtest\b)/.test(line)) heading = { title: line.slice(2) };
    if (text === "}") closed = true;
    const groups = POINT.exec(text)?.groups;
    if (!groups) continue;
    const rest = groups.text ?? "";
    const directive = DIRECTIVE.exec(rest);
    const opens = directive !== null && rest.endsWith(" {");
    const result = groups.not ? "failed" : "passed";
    found.push({
      name: rest.slice(0, directive?.index).replace(/\\([\\#])/g, "$1"),
      status: directive?.groups?.skip ? "skipped" : result,
      depth,
      parent: opens || (!closed && last !== undefined && last.depth > depth),
      suite: false,
      timed: directive !== null && !directive.groups?.skip,
      heading,
    });
    closed = false;
  }
  return found;
}
