import { plain } from "../outline/claims.ts";
import { items, type Spelt, slice } from "../syntax/spell.ts";

const DEEPEST = 6;
/** With one item in it, this is a pair of parentheses or an index. */
const NO_TABLE = /\($|[\w$)\]](?<!\b(?:in|of))\[$/;

/** Whether `after` is `before` with whole rows added to its tables, or reordered. */
export function onlyGrew(before: Spelt, after: Spelt): boolean {
  const left = new Map<string, number>();
  for (const row of rows(after, "", 0)) left.set(row, (left.get(row) ?? 0) + 1);
  return rows(before, "", 0).every((row) => {
    const count = left.get(row) ?? 0;
    left.set(row, count - 1);
    return count > 0;
  });
}

/** The text around the outermost lists, then each of their rows. A named row may hold a table of its own. */
function rows(spelt: Spelt, path: string, depth: number): string[] {
  const found: string[][] = [];
  const opening = /[[{]|(?<![\w$)\]!>])\(|(?<=\b(?:in|of|Stream\.of|List\.of|asList))\(|(?<=\.each)"/g;
  let around = "";
  let from = 0;
  for (let match = opening.exec(spelt.code); match; match = opening.exec(spelt.code)) {
    const start = match.index + 1;
    const { list, end } = match[0] === '"' ? lines(spelt, start) : items(spelt, start);
    if (list.length === 1 && NO_TABLE.test(spelt.code.slice(Math.max(0, start - 4), start))) {
      opening.lastIndex = end;
      continue;
    }
    around += spelt.text.slice(from, start);
    const place = `${path}/${found.length}`;
    found.push(
      list.flatMap((row) => {
        const key = depth < DEEPEST && /^(?:[\w$]+|"·*")[:=][[{]/.exec(row.code)?.[0];
        return key && holdsRows(row, key.length)
          ? rows(row, place + row.text.slice(0, Math.min(key.length, 80)), depth + 1)
          : [place + plain(row.text)];
      }),
    );
    from = end;
    opening.lastIndex = end + 1;
  }
  return [path + plain(around + spelt.text.slice(from)), ...found.flat()];
}

/** A named record with an expected value in it is itself a row. */
function holdsRows(row: Spelt, from: number): boolean {
  return (
    !/^"?(?:expect|want|out|result)/i.test(row.text) &&
    (row.code[from - 1] === "[" || /[[{]/.test(row.code.slice(from)))
  );
}

function lines(spelt: Spelt, from: number): { list: Spelt[]; end: number } {
  const end = Math.max(from, spelt.code.indexOf('"', from));
  const texts = slice(spelt, from, end)
    .text.split("\n")
    .map((line) => line.replaceAll(" ", ""));
  return { list: texts.map((text) => ({ text, code: "" })), end };
}
