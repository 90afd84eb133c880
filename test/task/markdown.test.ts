import fc from "fast-check";
import { expect, test } from "vitest";
import { nodesOf, parseMarkdown } from "../../src/task/issue/markdown.ts";
import { code, codeBlock, quotation, table, words } from "../../src/task/markdown.ts";

const PIECES = [
  "`",
  "```",
  "\\",
  "|",
  "\n",
  "\n\n",
  " ",
  "# ",
  "- ",
  "1. ",
  "> ",
  "**",
  "_",
  "~~",
  "===",
  "---",
  "<b>",
  "</details>",
  "<!-- nightloop ",
  "[a](b)",
  "![a](b)",
  "[a]: b",
  "@bob",
  "&#64;",
  "fixes ",
  "#1",
  "GH-1",
  "http://a.test",
  "www.a.test",
  "a",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));
const typesOf = (markdown: string) => [...nodesOf(parseMarkdown(markdown))].map((node) => node.type);
const PLAIN = ["root", "paragraph", "text", "inlineCode"];
const holds = (check: (text: string) => void) => fc.assert(fc.property(hostile, check), { seed: 3, numRuns: 1500 });

test("words and quotations stay text", () => {
  holds((text) => {
    expect(typesOf(words(text)).filter((type) => !PLAIN.includes(type))).toEqual([]);
    expect(
      typesOf(quotation(text)).filter((type) => ![...PLAIN, "blockquote", "list", "listItem"].includes(type)),
    ).toEqual([]);
    expect(quotation(text)).not.toMatch(/@\w|#\d|GH-\d|<!-- nightloop/);
  });
});

test("code cannot be closed from inside", () => {
  holds((text) => {
    expect(typesOf(`a ${code(text)}`)).toEqual(["root", "paragraph", "text", "inlineCode"]);
    expect(typesOf(codeBlock(text))).toEqual(["root", "code"]);
    expect(codeBlock(text)).not.toMatch(/\bfixes\s+#\d|<!-- nightloop/);
  });
});

test("a cell stays one cell", () => {
  holds((text) => {
    const types = typesOf(table(["a", "b"], [[code(text), words(text)]]));
    expect(types.filter((type) => !PLAIN.includes(type)).join()).toBe(
      "table,tableRow,tableCell,tableCell,tableRow,tableCell,tableCell",
    );
  });
});
