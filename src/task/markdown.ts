import { defuse, defuseCode } from "./inert.ts";
import { withoutInkless } from "./issue/visible.ts";

function escaped(text: string): string {
  return text
    .replace(/[\\`*[\]|~$]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/&(?=#?\u200b?\w+;)/g, "&amp;")
    .replaceAll("<", "&lt;");
}

/** Someone else's words on one line. Inline code is the only Markdown of theirs that keeps its meaning. */
export function words(text: string): string {
  const pieces = defuse(withoutInkless(text).replace(/\s+/g, " ").trim()).split(/((?<!`)`[^`]+`(?!`))/);
  return pieces
    .map((piece, at) => (at % 2 === 1 ? piece : escaped(piece)))
    .join("")
    .replace(/^[#>+=-]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

/** Someone else's paragraphs and bullets, set apart as a quotation. */
export function quotation(text: string): string {
  const lines = text
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => {
      const [, bullet = "", rest = ""] = /^\s*([-*] +|\d{1,3}\. +)?(.*)$/s.exec(line) ?? [];
      return `> ${bullet.replace(/ +/, " ")}${words(rest)}`.trimEnd();
    });
  return lines.join("\n").replace(/(\n>){3,}(?=\n)/g, "\n>");
}

function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), least - 1);
  return "`".repeat(longest + 1);
}

/** A path or a command, with control characters spelt out. */
export function code(text: string): string {
  const shown = defuseCode(
    text.replace(/[\p{Cc}\p{Cf}]/gu, (char) =>
      JSON.stringify(char)
        .slice(1, -1)
        .replace(char, `\\u{${char.codePointAt(0)?.toString(16)}}`),
    ),
  );
  const fence = fenceFor(shown, 1);
  return fence.length > 1 || /^ | $|^$/.test(shown) ? `${fence} ${shown} ${fence}` : `${fence}${shown}${fence}`;
}

export function codeBlock(text: string, language = "text"): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${defuseCode(text.replaceAll("\0", "").trimEnd())}\n${fence}`;
}

export function table(header: string[], rows: string[][]): string {
  // A pipe ends a cell even inside code.
  const row = (cells: string[]): string => `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, "\\|")).join(" | ")} |`;
  return [row(header), row(header.map(() => "---")), ...rows.map(row)].join("\n");
}

/** `summary` must be our own words. */
export function details(summary: string, body: string, open = false): string {
  return `<details${open ? " open" : ""}><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

export function bullets<T>(items: readonly T[], most: number, show: (item: T) => string): string {
  const more = items.length > most ? [`…and ${items.length - most} more`] : [];
  return [...items.slice(0, most).map(show), ...more].map((line) => `- ${line}`).join("\n");
}

export function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
