import type { Quote, Syntax } from "../language.ts";

export interface Token {
  /** `open` and `close` are the blocks of languages that have no braces. */
  kind: "word" | "string" | "mark" | "comment" | "open" | "close";
  /** For a string, what is between the quotes. */
  text: string;
  line: number;
  lastLine: number;
  start: number;
  end: number;
}

const SPACE = /(?:\s|\\\n)+/y;
const MARK = /=>|->|::|:=|[=!]==?|[<>]=|\+\+|--|[\s\S]/y;
const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}\/[a-z]*/y;
const BEFORE_REGEX = /^(?:[(,=:[!&|?{;~]|=>|[=!]==?|return|typeof|case|when|match|assert_match)$/;
const PARTNERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

export function tokenize(source: string, syntax: Syntax): Token[] {
  const tokens: Token[] = [];
  const heredocs: Token[] = [];
  let previous: Token | undefined;
  let at = 0;
  let line = 1;

  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(source);
  };
  const advance = (end: number): void => {
    for (; at < end; at++) if (source[at] === "\n") line++;
  };
  const take = (kind: Token["kind"], text: string, end = at + text.length): Token => {
    const token = { kind, text, line, lastLine: line, start: at, end };
    advance(end);
    token.lastLine = line;
    tokens.push(token);
    if (kind !== "comment") previous = token;
    return token;
  };
  const takeString = (): boolean => {
    for (const quote of syntax.quotes) {
      const open = match(quote.open);
      if (!open) continue;
      const close = quote.close.replace("$1", PARTNERS[open[1] ?? ""] ?? open[1] ?? "");
      const from = at + open[0].length;
      if (quote.heredoc) heredocs.push(take("string", close, from));
      else {
        const to = stringEnd(source, from, close, quote);
        take("string", source.slice(from, to), source.startsWith(close, to) ? to + close.length : to);
      }
      return true;
    }
    return false;
  };
  const takeAs = (kind: Token["kind"], pattern: RegExp): boolean => {
    const found = match(pattern);
    if (found) take(kind, found[0]);
    return found !== null;
  };

  while (at < source.length) {
    const heredoc = source[at] === "\n" && heredocs.shift();
    if (heredoc) {
      const body = match(new RegExp(`[\\s\\S]*?(?:\\n[ \\t]*${heredoc.text}(?=\\n)|$)`, "y"))?.[0] ?? "";
      heredoc.text = body.replace(/\n[ \t]+/g, "\n");
      advance(at + body.length);
      continue;
    }
    const space = match(SPACE);
    if (space) {
      advance(heredocs.length > 0 ? at + 1 : at + space[0].length);
      continue;
    }
    if (takeAs("comment", syntax.comment) || takeString() || takeAs("word", syntax.word)) continue;
    const mayBeRegex = source[at] === "/" && previous?.kind !== "string" && BEFORE_REGEX.test(previous?.text ?? ";");
    if (!(syntax.regexLiterals && mayBeRegex && takeAs("string", REGEX))) takeAs("mark", MARK);
  }
  return tokens;
}

function stringEnd(source: string, from: number, close: string, quote: Quote): number {
  // One entry for each piece of embedded code, brace or nested string that is open.
  const inside: ("code" | "text")[] = [];
  for (let at = from; at < source.length; at++) {
    const char = source[at];
    if (char === "\\" && !quote.raw) at++;
    else if (inside.at(-1) === "code") {
      if (char === "}") inside.pop();
      else if (char === "{") inside.push("code");
      else if (char === close) inside.push("text");
    } else if (source.startsWith(close, at)) {
      if (inside.pop() === undefined) return at;
    } else if (quote.embeds && source.startsWith(quote.embeds, at)) {
      inside.push("code");
      at++;
    } else if (char === "\n" && !quote.multiline) return at;
  }
  return source.length;
}

export function isMark(token: Token | undefined, marks: string): boolean {
  return token?.kind === "mark" && token.text.length === 1 && marks.includes(token.text);
}

/** The token's text if it is code, so that a string never passes for a keyword. */
export function spelling(token: Token | undefined): string {
  return token === undefined || token.kind === "string" ? "" : token.text;
}

export function invent(kind: Token["kind"], text: string, beside: Token): Token {
  return { ...beside, kind, text, line: beside.lastLine, start: beside.end };
}
