// secretlint knows a private key only when it is whole and bare. In output it comes cut short, or with its lines
// numbered, prefixed or quoted.

const BEGIN = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----/g;
/** Room for a line's decoration, or an encrypted key's headers, but not for the key's end. */
const GAP = "(?:(?!-----).){0,200}?";
const NEXT_LINE = new RegExp(`${GAP}([A-Za-z0-9+/]{60,1000})`, "sy");
const END = new RegExp(`${GAP}-----END [A-Z ]{0,30}-----`, "sy");
const MOST_OTHER_LINES = 40;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function privateKeysIn(text: string): { from: number; to: number }[] {
  return [...text.matchAll(BEGIN)].flatMap(({ 0: header, index: from }) => {
    let to = from + header.length;
    let line = matchAt(NEXT_LINE, text, to);
    // A placeholder is one letter many times over.
    if (new Set(line?.[1]).size < 10) return [];
    for (; line; line = matchAt(NEXT_LINE, text, to)) to += line[0].length;
    return [{ from, to: to + (matchAt(END, text, to)?.[0].length ?? 0) }];
  });
}

/** For text that leaves a line at a time, so that no scan sees a key whole. Give it every line, in order. */
export function keyBodyHider(): (line: string) => string {
  let linesLeft = 0;
  return (line) => {
    const isInside = linesLeft-- > 0;
    const hidden = isInside ? line.replace(/[A-Za-z0-9+/=]{16,}|(?<=^|[|\]] )[A-Za-z0-9+/=]+$/g, "[redacted]") : line;
    // Several commands share the log, so other lines can come between a key's.
    if (isInside && /[A-Za-z0-9+/]{60}/.test(line)) linesLeft = MOST_OTHER_LINES;
    if (line.includes("PRIVATE KEY")) {
      const opened = line.lastIndexOf("-----BEGIN ") - line.lastIndexOf("-----END ");
      if (opened !== 0) linesLeft = opened > 0 ? MOST_OTHER_LINES : 0;
    }
    return hidden;
  };
}
