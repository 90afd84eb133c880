import type { ListItem, RootContent } from "mdast";
import { parseMarkdown, spanOf } from "./markdown.ts";

/** An issue as a flat run of headings, lines of prose and list items, each with its Markdown as typed. */
export type Part =
  | { kind: "heading"; depth: number; text: string }
  | { kind: "line"; text: string; startsParagraph: boolean }
  | { kind: "item"; text: string; list: number }
  | { kind: "code"; text: string; language: string }
  | { kind: "break" };

/** Deeper than any real heading: a bold or bare line that serves as one. */
export const LINE_DEPTH = 7;

export function partsOf(source: string): Part[] {
  const parts: Part[] = [];
  const add = (node: RootContent): void => {
    const text = source.slice(...spanOf(node));
    if (node.type === "heading") {
      // An underline makes a heading of the whole paragraph above it, where people mean the last line.
      const lines = text.replace(/^#+\s*|\s+#+$|\n[\s>]*[=-]+\s*$/g, "").split("\n");
      parts.push(...linesOf(lines.slice(0, -1)), { kind: "heading", depth: node.depth, text: lines.at(-1) ?? "" });
    } else if (node.type === "paragraph" || node.type === "html") {
      parts.push(...linesOf(text.split("\n")));
    } else if (node.type === "list") {
      for (const item of node.children) parts.push(...itemParts(item, source, spanOf(node)[0]));
    } else if (node.type === "table") {
      const rows = node.children
        .slice(1)
        .map((row) => source.slice(...spanOf(row)).replace(/^\s*\|\s*|\s*\|\s*$/g, ""));
      parts.push(...rows.map((row): Part => ({ kind: "item", text: row, list: spanOf(node)[0] })));
    } else if (node.type === "blockquote") {
      node.children.forEach(add);
    } else if (node.type === "code") {
      parts.push({ kind: "code", text: node.value, language: node.lang ?? "" });
    } else if (node.type === "thematicBreak") {
      parts.push({ kind: "break" });
    }
  };
  parseMarkdown(source).children.forEach(add);
  return parts;
}

function linesOf(lines: string[]): Part[] {
  return lines.map((line, at) => ({
    kind: "line",
    text: line.replace(/^[\s>]+/, "").trim(),
    startsParagraph: at === 0,
  }));
}

function itemParts(item: ListItem, source: string, list: number): Part[] {
  const [first = "", ...rest] = source.slice(...spanOf(item)).split("\n");
  // Markdown folds an unindented line after a list into its last item, even a line that people see as a heading.
  const label = rest.findIndex((line) => /^\S/.test(line) && isLabel(line));
  const own = label < 0 ? rest : rest.slice(0, label);
  const indent = (item.children[0]?.position?.start.column ?? 3) - 1;
  const lines = [
    first.replace(/^([-*+]|\d+[.)])\s*(\[[ xX]?\](\s+|$))?/, ""),
    ...own.map((line) => line.replace(new RegExp(`^[ \\t>]{0,${indent}}`), "")),
  ];
  const text = unwrap(lines);
  return [{ kind: "item", text, list }, ...linesOf(rest.slice(own.length))];
}

/** Joins wrapped lines, and keeps sub-bullets and code on lines of their own. */
function unwrap(lines: string[]): string {
  let text = "";
  let fenced = false;
  for (const line of lines) {
    const isFence = /^\s*(```|~~~)/.test(line);
    if (fenced || isFence || /^\s*([-*+]|\d+[.)])\s/.test(line)) text += `\n${line.trimEnd()}`;
    else if (line.trim()) text += `${/(```|~~~)$/.test(text) ? "\n" : " "}${line.trim()}`;
    if (isFence) fenced = !fenced;
  }
  return text.trim();
}

/** A line that is all bold, or a few words and a colon. */
export function isLabel(line: string): boolean {
  return (
    /^[^\p{L}\d*_]*(\*\*|__)[^*_]+\1:?\s*$|^<(b|strong|summary|h\d)>.*<\/\2>$/u.test(line) ||
    /^(\S+ ){0,3}\S+:\s*$/.test(line)
  );
}

/** The words of a line, without emphasis, tags, emoji or numbering. */
export function bareWords(line: string): string {
  return line
    .replace(/<\/?\w+>|:[a-z_\d+-]+:|[*_]/g, "")
    .replace(/^[^\p{L}]+/u, "")
    .trim();
}
