import type { Syntax } from "../language.ts";
import { markIndents, markKeywords } from "./layout.ts";
import { BLOCK, type Spelt, spell } from "./spell.ts";
import { invent, isMark, spelling, type Token } from "./tokens.ts";

export interface Statement extends Spelt {
  line: number;
  lastLine: number;
  start: number;
  end: number;
  /** One for each ¤ in the text. */
  blocks: Statement[][];
  /** It introduces a variable rather than assigning to one. */
  declares: boolean;
}

/** Deeper blocks are read as plain tokens, which bounds every recursion over statements. */
const DEEPEST = 40;
const DECLARES = /^(?:var|let|const)$/;
const HEADING = /^(?:if|for|while|switch|else)$/;
const TAKES_BLOCK = /^(?:if|else|for|while|do|switch|try|catch|finally|function|class|import|export)$/;
const INFIX = /^(?:in|of|instanceof|as|satisfies|extends|implements|from)$/;
const PREFIX = /^(?:var|let|const|new|await|typeof|in|of|instanceof|as|extends)$/;

/** Splits code into statements and their blocks. Unbalanced code gives odd statements, never an error. */
export function parse(code: Token[], source: string, syntax: Syntax): Statement[] {
  const marker = { indents: markIndents, keywords: markKeywords, lines: undefined, braces: undefined }[syntax.layout];
  const tokens = marker?.(code, source) ?? code;
  let at = 0;

  function block(depth: number): Statement[] {
    const statements: Statement[] = [];
    for (let token = tokens[at]; token; token = tokens[at]) {
      const closes = token.kind === "close" || isMark(token, "}");
      if (closes || isMark(token, ";,)]")) at++;
      else statements.push(statement(depth, false, isMark(tokens[at - 1], ",")));
      if (closes && depth > 0) break;
    }
    return statements;
  }

  function statement(depth: number, isExpression: boolean, continuesDeclaration = false): Statement {
    const first = tokens[at] as Token;
    const own: Token[] = isExpression ? [invent("word", "return", first)] : [];
    const blocks: Statement[][] = [];
    const declares = continuesDeclaration || DECLARES.test(spelling(first));
    const heading = HEADING.test(spelling(first));
    // For each open bracket, whether a keyword there is waiting for its block.
    const waiting = [false];
    const nest = (body: Statement[]): void => {
      blocks.push(body);
      own.push(invent("open", BLOCK, first));
      waiting[waiting.length - 1] = false;
    };

    for (let token = tokens[at]; token; token = tokens[at]) {
      const outermost = waiting.length === 1;
      if (token.kind === "close" || (outermost && token !== first && endsBefore(token))) break;
      at++;
      if (depth < DEEPEST && opensBlock(token)) {
        nest(block(depth + 1));
        if (outermost && !marker && (heading || !continuesAfterBlock())) break;
        continue;
      }
      if (!(marker && isMark(token, ";"))) own.push(token);
      if (isMark(token, "([{")) waiting.push(false);
      else if (isMark(token, ")]}") && !outermost) waiting.pop();
      if (awaitsBlock(token)) waiting[waiting.length - 1] = true;
      if (outermost && isMark(token, ":") && /^(?:case|default)$/.test(spelling(first))) break;

      if (depth >= DEEPEST || !tokens[at] || isMark(tokens[at], "{;,)]}")) continue;
      if (syntax.arrows && spelling(token) === "=>") nest([statement(depth + 1, true)]);
      else if (syntax.bareBodies && heading && waiting.length === 1 && endsHeading(token)) {
        nest([statement(depth + 1, false)]);
        break;
      }
    }
    const last = tokens[at - 1] ?? first;
    const { text, code } = spell(own, syntax);
    return {
      text,
      code,
      line: first.line,
      lastLine: last.lastLine,
      start: first.start,
      end: Math.max(first.end, last.end),
      blocks,
      declares: declares || own.some((token) => spelling(token) === ":="),
    };

    function endsBefore(token: Token): boolean {
      if (isMark(token, ")]}")) return true;
      if (isMark(token, ";")) return !(heading && waiting[0]);
      if (isMark(token, ",")) return isExpression || Boolean(syntax.arrows && declares && isMark(tokens[at + 2], "="));
      const previous = tokens[at - 1] ?? first;
      if (syntax.layout !== "lines" || token.line === previous.lastLine) return false;
      const canEnd =
        previous.kind === "mark" ? /^(?:[)\]}>]|\+\+|--)$/.test(previous.text) : !PREFIX.test(spelling(previous));
      const isBare = !own.slice(0, 5).some((each) => TAKES_BLOCK.test(spelling(each)));
      const isOwnBlock = isMark(token, "{") && (isBare || previous.kind === "string");
      return canEnd && (token.kind !== "mark" || isOwnBlock) && !INFIX.test(spelling(token));
    }

    function opensBlock(token: Token): boolean {
      if (token.kind === "open") return true;
      if (!isMark(token, "{") || syntax.layout === "indents") return false;
      if (token === first) return !isExpression && !marker;
      const before = own.slice(-5).map((each) => (each.kind === "string" ? '"' : each.text.slice(-20)));
      const tail = before.join("") + (token.start > (own.at(-1)?.end ?? 0) ? " " : "");
      if (syntax.block?.test(tail) || syntax.block?.test(before.at(-1) ?? "")) return true;
      return waiting.at(-1) === true && !syntax.data?.test(tail) && !syntax.data?.test(`${before.at(-1)} `);
    }
  }

  function awaitsBlock(token: Token): boolean {
    const isReturnType = syntax.arrows && isMark(token, ")") && isMark(tokens[at], ":");
    return Boolean(isReturnType || (syntax.opener?.test(spelling(token)) && !isMark(tokens[at - 2], ".")));
  }

  function endsHeading(token: Token): boolean {
    return isMark(token, ")") || (spelling(token) === "else" && spelling(tokens[at]) !== "if");
  }

  function continuesAfterBlock(): boolean {
    return isMark(tokens[at], ".?,+") || (isMark(tokens[at], "(") && tokens[at]?.line === tokens[at - 1]?.line);
  }

  return block(0);
}
