import { closest, distance } from "fastest-levenshtein";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import type * as z from "zod";
import { BadInput } from "../task/fault.ts";
import { Contract } from "./schema.ts";

export const MOST_CONTRACT_BYTES = 500_000;
const MOST_ALIASES = 1000;
const QUOTE_IT = 'Put the value in quotes, as in "*.js" or "!vendor".';

export type Problem = { line: number; message: string; remedy: string };

export class BadContract extends BadInput {
  readonly problems: Problem[];

  constructor(path: string, problems: Problem[]) {
    const lines = problems.map(({ line, message, remedy }) => `${path}:${line}: ${message} ${remedy}`);
    super(lines.join("\n"), { remedy: "Mend the contract, then check it with `nightloop validate`." });
    this.problems = problems;
  }
}

export function contractTooLarge(path: string): BadContract {
  const message = `The contract is over ${MOST_CONTRACT_BYTES} bytes.`;
  return new BadContract(path, [{ line: 1, message, remedy: "Produce long lists with items.from." }]);
}

/** Text copied from a page has no-break spaces, which look like spaces and would silently break a command. */
function asSeen(typed: string): string {
  return typed.replace(/\r\n?/g, "\n").replace(/[\u00a0\u2007\u202f]/g, " ");
}

export function parseContract(typed: string, path: string): Contract {
  if (Buffer.byteLength(typed) > MOST_CONTRACT_BYTES) throw contractTooLarge(path);
  const source = asSeen(typed);
  if (source.includes("\0")) {
    throw new BadContract(path, [{ line: 1, message: "The file is not UTF-8 text.", remedy: "Save it as UTF-8." }]);
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false, stringKeys: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const fence = source.search(/^\ufeff?```/m);
  if (fence >= 0) {
    const remedy = "Remove the ``` lines around the contract.";
    throw new BadContract(path, [{ line: lineAt(fence), message: "This is a Markdown code fence.", remedy }]);
  }

  const syntax = [...document.errors, ...document.warnings].map((error) => syntaxProblem(error, source, lineAt));
  visit(document, {
    Alias(_, alias): void {
      if (syntax.length > 0 || alias.resolve(document)) return;
      const message = `YAML reads *${alias.source} as an alias, and there is no such anchor.`;
      syntax.push({ line: lineAt(alias.range?.[0] ?? 0), message, remedy: QUOTE_IT });
    },
    Scalar(_, { type, value, range }): void {
      if (type !== "PLAIN" || !/^(“[^“”]*”|‘[^‘’]*’)$/.test(String(value))) return;
      const message = `${String(value).slice(0, 80)} is in curly quotes, which YAML keeps as part of the value.`;
      syntax.push({ line: lineAt(range?.[0] ?? 0), message, remedy: 'Use straight ones: ".' });
    },
  });
  if (syntax.length > 0)
    throw new BadContract(
      path,
      inOrder(syntax, (problem) => problem.line),
    );

  const result = Contract.safeParse(expand(document, path) ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) =>
    schemaProblems(issue, (at) => lineAt(offsetOf(document, at))),
  );
  throw new BadContract(
    path,
    inOrder(problems, (problem) => problem.message),
  );
}

/** Gives the line on which each path of a valid contract is written. */
export function lineFinder(source: string): (path: PropertyKey[]) => number {
  const lineCounter = new LineCounter();
  const document = parseDocument(asSeen(source), { lineCounter });
  return (path) => lineCounter.linePos(offsetOf(document, path)).line;
}

function expand(document: Document, path: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch (error) {
    const message = `The aliases cannot be expanded: ${(error as Error).message}.`;
    throw new BadContract(path, [
      { line: 1, message, remedy: `Use at most ${MOST_ALIASES}, and merge only mappings.` },
    ]);
  }
}

function inOrder(problems: Problem[], identity: (problem: Problem) => unknown): Problem[] {
  const firsts = new Map(problems.toReversed().map((problem) => [identity(problem), problem]));
  return problems.filter((problem) => firsts.get(identity(problem)) === problem).sort((a, b) => a.line - b.line);
}

function syntaxProblem(error: YAMLError, source: string, lineAt: (offset: number) => number): Problem {
  const line = lineAt(error.pos[0]);
  const remedies: Partial<Record<YAMLError["code"], string>> = {
    TAB_AS_INDENT: "Indent with spaces.",
    DUPLICATE_KEY: "Keep one of the two.",
    MULTIPLE_DOCS: "Remove the --- line that starts a second document.",
    TAG_RESOLVE_FAILED: QUOTE_IT,
    BAD_ALIAS: QUOTE_IT,
  };
  const general = 'Check the indentation, and quote any value that holds ": ", "#" or brackets, or starts with * or !.';
  const message = `${error.message.split("\n")[0]?.replace(/;.*/, "")}, at: ${source.split("\n")[line - 1]?.trim().slice(0, 80)}`;
  return { line, message, remedy: remedies[error.code] ?? general };
}

function schemaProblems(issue: z.core.$ZodIssue, lineOf: (path: PropertyKey[]) => number): Problem[] {
  const name = (path: PropertyKey[]): string =>
    path.filter((key) => typeof key === "string").join(".") || "The contract";
  if (issue.code !== "unrecognized_keys") {
    const [cause, remedy = ""] = issue.message.split("\n");
    return [{ line: lineOf(issue.path), message: `${name(issue.path)} ${cause}.`, remedy }];
  }
  const known = issue.message.split(" ");
  return issue.keys.map((key) => {
    const nearest = closest(key.toLowerCase(), known);
    const isNear = distance(key.toLowerCase(), nearest) <= Math.max(2, key.length / 3);
    const remedy = isNear ? `Did you mean ${nearest}?` : `The keys here are ${known.join(", ")}.`;
    return { line: lineOf([...issue.path, key]), message: `${name([...issue.path, key])} is not a known key.`, remedy };
  });
}

/** Where the path is written, or as much of it as is. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    if (isMap(node)) {
      const pair = node.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
      if (isNode(pair?.key)) offset = pair.key.range?.[0] ?? offset;
      node = pair?.value;
    } else if (isSeq(node)) {
      node = node.items[Number(key)];
      if (isNode(node)) offset = node.range?.[0] ?? offset;
    }
  }
  return offset;
}
