import type { Syntax } from "../language.ts";
import { isMark, spelling, type Token } from "./tokens.ts";

export interface Spelt {
  /** The code in one spelling, whatever its formatting, with ¤ for each block. */
  text: string;
  /** The same, character for character, with the inside of each string blanked. */
  code: string;
}

export const BLOCK = "¤";
const BLANK = "·";
const BEFORE_GROUP = /^(?:[=(,[:]|return|assert)$/;

export function spell(tokens: Token[], syntax: Syntax): Spelt {
  const needless = needlessBrackets(tokens);
  const text: string[] = [];
  const code: string[] = [];
  let afterWord = false;
  const put = (piece: string, isWord = false, blanked = piece): void => {
    const gap = isWord && afterWord ? " " : "";
    text.push(gap + piece);
    code.push(gap + blanked);
    afterWord = isWord;
  };

  tokens.forEach((token, at) => {
    const [previous, next] = [tokens[at - 1], tokens[at + 1]];
    if (token.kind === "string") {
      const isKey = syntax.arrows && isMark(previous, "{,") && isMark(next, ":") && /^[\w$]+$/.test(token.text);
      const inside = token.text.replace(/\\([\s\S])|"/g, (all, char) => (/^["'`]?$/.test(char ?? "") ? "'" : all));
      if (isKey) put(inside, true);
      else put(`"${inside}"`, false, `"${BLANK.repeat(inside.length)}"`);
    } else if (needless.has(at) || (isMark(token, ",") && isMark(next, ")]}"))) return;
    else if (syntax.noise?.test(token.text) && !isMark(previous, ".") && !isMark(next, ".:")) return;
    else if (syntax.arrows && token.kind === "word" && spelling(next) === "=>" && !isReturnType(tokens, at)) {
      put(`(${token.text})`);
    } else if (syntax.arrows && token.kind === "word" && spelling(previous) === "function") {
      // A declaration reads like an assigned arrow. The name of a function expression means nothing.
      if (tokens.slice(0, Math.min(at, 5)).every((each) => each.kind === "word")) put(token.text, true);
      if (afterWord) put("=");
    } else put(token.kind === "mark" && token.text === BLOCK ? "?" : token.text, token.kind === "word");
  });
  return { text: text.join(""), code: code.join("") };
}

function isReturnType(tokens: Token[], at: number): boolean {
  return isMark(tokens[at - 1], ":") && isMark(tokens[at - 2], ")");
}

/** Parentheses around a whole value, which formatters add when they wrap a line. */
function needlessBrackets(tokens: Token[]): Set<number> {
  const needless = new Set<number>();
  const open: { at: number; isList: boolean }[] = [];
  tokens.forEach((token, at) => {
    const inner = open.at(-1);
    if (isMark(token, "([{")) open.push({ at, isList: false });
    else if (inner && isMark(token, ",")) inner.isList = true;
    else if (inner && isMark(token, ")]}")) {
      open.pop();
      const before = spelling(tokens[inner.at - 1]);
      const isWhole = BEFORE_GROUP.test(before) && (at === tokens.length - 1 || isMark(tokens[at + 1], ",)]}"));
      const isLiteral =
        at === inner.at + 2 && tokens[at - 1]?.kind === "string" && isMark(tokens[inner.at - 1], "(,=!&|");
      // Only Python's assert is a keyword, and it alone starts a statement with a space after it.
      const isCall = before === "assert" && tokens[inner.at - 1]?.end === tokens[inner.at]?.start;
      if (token.text === ")" && (isWhole || isLiteral) && !isCall && !inner.isList && at > inner.at + 1)
        needless.add(inner.at).add(at);
    }
  });
  return needless;
}

/** The first match that does not start inside a string. */
export function find(pattern: RegExp | undefined, { text, code }: Spelt): RegExpExecArray | undefined {
  const first = pattern?.exec(text);
  if (!pattern || !first) return undefined;
  if (code[first.index] !== BLANK) return first;
  for (const match of text.matchAll(new RegExp(pattern, "g"))) if (code[match.index] !== BLANK) return match;
  return undefined;
}

export function firstGroup(match: RegExpExecArray | undefined): string | undefined {
  return match?.slice(1).find((group) => group !== undefined);
}

export function slice({ text, code }: Spelt, from: number, to?: number): Spelt {
  return { text: text.slice(from, to), code: code.slice(from, to) };
}

/** The comma-separated items from `from` to the end of their list, and where that end is. */
export function items(spelt: Spelt, from: number): { list: Spelt[]; end: number } {
  const list: Spelt[] = [];
  let [start, end, depth] = [from, from, 0];
  for (; end < spelt.code.length; end++) {
    const char = spelt.code.charAt(end);
    if ("([{".includes(char)) depth++;
    else if (")]}".includes(char) && depth-- === 0) break;
    else if (char === "," && depth === 0) {
      list.push(slice(spelt, start, end));
      start = end + 1;
    }
  }
  if (end > start) list.push(slice(spelt, start, end));
  return { list, end };
}
