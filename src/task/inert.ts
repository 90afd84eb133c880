/** Takes no room, and stops GitHub from reading what is around it as one thing. */
const GAP = "\u200b";

/** Enough for a place where GitHub shows text as code: no closing keyword for a squash to pick up, and no marker. */
export function defuseCode(text: string): string {
  return text
    .replace(/(?<![a-z])(clos|fi|resolv)(?=(?:e[sd]?|x(?:e[sd])?)\b[\s:]*(?:[\w./-]*#\d|GH-\d|https?:))/gi, `$1${GAP}`)
    .replace(/<!(?=--\s*nightloop)/gi, `<!${GAP}`);
}

/** Text that can mention nobody, refer to no issue, close none and link nowhere. */
export function defuse(text: string): string {
  return defuseCode(text).replace(/@(?=\w)|#(?=\d)|GH-(?=\d)|:(?=\/\/)|www(?=\.)/gi, `$&${GAP}`);
}
