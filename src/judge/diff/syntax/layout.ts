import { invent, isMark, spelling, type Token } from "./tokens.ts";

// Gives Python and Ruby the block and statement marks that the other languages spell out.

const PYTHON_HEADING = /^(?:if|elif|else|for|while|try|except|finally|with|def|class|async)$/;
const RUBY_HEADING = /^(?:def|class|module|if|unless|case|while|until|for|begin)$/;
const RUBY_BRANCH = /^(?:else|elsif|when|rescue|ensure)$/;

export function markIndents(tokens: Token[], source: string): Token[] {
  const out: Token[] = [];
  const indents: number[] = [];
  const close = (column: number): void => {
    for (let last = out.at(-1); last && column <= (indents.at(-1) ?? -1); indents.pop()) {
      out.push(invent("close", "}", last), invent("mark", ";", last));
    }
  };
  for (const line of logicalLines(tokens, source, "([{", ")]}")) {
    const [first] = line;
    if (!first) continue;
    const column = first.start - source.lastIndexOf("\n", first.start) - 1;
    close(column);
    let heading = PYTHON_HEADING.test(spelling(first)) || isMark(line.at(-1), ":");
    let depth = 0;
    for (const token of line) {
      depth += Number(isMark(token, "([{")) - Number(isMark(token, ")]}"));
      const opens = heading && depth === 0 && isMark(token, ":");
      out.push(opens ? invent("open", "{", token) : token);
      if (opens) indents.push(column);
      heading &&= !opens;
    }
    // A decorator is part of the statement below it.
    if (!isMark(first, "@")) out.push(invent("mark", ";", line.at(-1) ?? first));
  }
  close(0);
  return out;
}

export function markKeywords(tokens: Token[], source: string): Token[] {
  const out: Token[] = [];
  for (const line of logicalLines(tokens, source, "", "").flatMap(splitAtSemicolons)) {
    const [first] = line;
    const last = line.at(-1);
    if (!first || !last) continue;
    const keyword = (at: number): string => (isMark(line[at - 1], ".:") ? "" : spelling(line[at]));
    const endless = keyword(0) === "def" && line.some((token, at) => isMark(token, "=") && isMark(line[at - 1], ")"));
    const branch = RUBY_BRANCH.test(keyword(0));
    const heading = line.some((_, at) => RUBY_HEADING.test(keyword(at)) && (at === 0 || isMark(line[at - 1], "=")));
    const inline = keyword(line.length - 1) === "end";
    const modifier = line.findIndex((_, at) => /^(?:if|unless)$/.test(keyword(at)) && !isMark(line[at + 1], ":"));
    if (branch) out.push(invent("close", "}", out.at(-1) ?? first), invent("mark", ";", first));

    if (modifier > 0 && !heading && !line.some((token) => /^(?:do|end|\})$/.test(spelling(token)))) {
      for (const token of line.slice(modifier)) out.push(token);
      out.push(invent("open", "{", last));
      for (const token of line.slice(0, modifier)) out.push(token);
      out.push(invent("close", "}", last));
    } else {
      for (let at = 0; at < line.length; at++) {
        const token = line[at] ?? first;
        const opens = (keyword(at) === "do" && !heading) || (isMark(token, "{") && isMark(line[at + 1], "|"));
        // A block's parameters go before it, where the other languages have them.
        const parameters = opens && isMark(line[at + 1], "|") ? line.slice(at + 1, at + 40) : [];
        const count = parameters.findIndex((each, index) => index > 0 && isMark(each, "|")) + 1;
        out.push(...parameters.slice(0, count));
        if (opens) out.push({ ...token, kind: "open", text: "{" });
        else if (keyword(at) !== "end") out.push(token);
        else if (!heading) out.push({ ...token, kind: "close", text: "}" });
        at += count;
      }
      if (branch || (heading && !endless && !inline)) out.push(invent("open", "{", last));
    }
    out.push(invent("mark", ";", last));
  }
  return out;
}

function splitAtSemicolons(line: Token[]): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of line) {
    if (isMark(token, ";")) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

/** With no brackets to go by, a line continues after an operator or before a dot. */
function logicalLines(tokens: Token[], source: string, opening: string, closing: string): Token[][] {
  const lines: Token[][] = [];
  let depth = 0;
  let previous: Token | undefined;
  for (const token of tokens) {
    const continues = opening ? depth > 0 : isMark(previous, ",.=+-&([") || isMark(token, ".)]");
    const escaped = previous && /^ *\\\n/.test(source.slice(previous.end, token.start));
    if (!previous || (token.line > previous.lastLine && !continues && !escaped)) lines.push([]);
    lines.at(-1)?.push(token);
    depth = Math.max(0, depth + Number(isMark(token, opening)) - Number(isMark(token, closing)));
    previous = token;
  }
  return lines;
}
