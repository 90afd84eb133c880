/** Markup of our own. Whatever else goes into a template is text, so forgetting to escape is not possible. */
export type Html = { markup: string };
type Part = Html | string | number | false | readonly Part[];

export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return { markup: strings.reduce((all, text, at) => all + markupOf(parts[at - 1] ?? false) + text) };
}

function markupOf(part: Part): string {
  if (part === false) return "";
  if (typeof part !== "object") return String(part).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  return "markup" in part ? part.markup : part.map(markupOf).join("");
}
