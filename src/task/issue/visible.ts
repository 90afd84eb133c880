import type { Nodes } from "mdast";
import { nodesOf, parseMarkdown, spanOf } from "./markdown.ts";

// One joiner or variation selector after an emoji or a non-Latin letter is part of how it looks. Others carry no ink.
const SHAPING = /(?<=[^\p{ASCII}\p{Default_Ignorable_Code_Point}])(?:\ufe0f\u200d|[\ufe0f\u200c\u200d])/u;
const INKLESS = new RegExp(
  `(${SHAPING.source})|[\\p{Default_Ignorable_Code_Point}\\0-\\x08\\x0b\\x0c\\x0e-\\x1f\\x7f]`,
  "gu",
);
const MAY_HIDE = /<|\]\(|\]:|!\[|```|~~~|\|/;

export function withoutInkless(text: string): string {
  return text.replace(INKLESS, "$1");
}

/**
 * The Markdown less what GitHub does not show, so that an agent reads nothing the person who labelled it could not.
 * Everything else is kept as it was typed.
 */
export function visibleText(markdown: string): string {
  const source = markdown.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  if (!MAY_HIDE.test(source)) return withoutInkless(source);
  const nodes = [...nodesOf(parseMarkdown(source))];
  const referred = new Set(
    nodes.flatMap((node) => (node.type.endsWith("Reference") && "identifier" in node ? [node.identifier] : [])),
  );
  const cuts = nodes.flatMap((node) => cutsIn(node, source, referred)).sort((a, b) => a.from - b.from);
  let visible = "";
  let at = 0;
  for (const { from, to, text } of cuts) {
    if (from < at) continue;
    visible += source.slice(at, from) + text;
    at = to;
  }
  return withoutInkless(visible + source.slice(at));
}

type Cut = { from: number; to: number; text: string };

function cutsIn(node: Nodes, source: string, referred: Set<string>): Cut[] {
  const [from, to] = spanOf(node);
  const whole = (text: string): Cut[] => [{ from, to, text }];
  switch (node.type) {
    case "html": {
      // A comment that opens in an HTML block and never closes swallows the rest of the page.
      const swallows = node.value.lastIndexOf("<!--") > node.value.lastIndexOf("-->");
      return [{ from, to: swallows ? source.length : to, text: visibleHtml(source.slice(from, to)) }];
    }
    case "definition":
      return whole(referred.has(node.identifier) ? `[${node.label}]: ${encodeURI(node.url)}` : "");
    case "footnoteDefinition":
      return referred.has(node.identifier) ? [] : whole("");
    case "image":
      return whole(`![](${node.url.replace(/\s/g, "%20")})`);
    case "imageReference":
      return whole("![]()");
    case "link": {
      const last = node.children.at(-1);
      if (!last) return whole("");
      return node.title ? [{ from: spanOf(last)[1], to, text: `](${node.url})` }] : [];
    }
    case "code": {
      const opening = /^([`~]+[ \t]*\S{0,24})(.*)/.exec(source.slice(from, to));
      const start = from + (opening?.[1]?.length ?? 0);
      return node.lang && opening?.[2] ? [{ from: start, to: start + opening[2].length, text: "" }] : [];
    }
    case "table": {
      const columns = node.children[0]?.children.length ?? 0;
      return node.children.flatMap((row) => {
        const extra = row.children[columns];
        return extra ? [{ from: spanOf(extra)[0], to: spanOf(row)[1], text: "|" }] : [];
      });
    }
    default:
      return [];
  }
}

/** A short bare tag stays, because `Array<string>` in prose is one and is too small to hold an instruction. */
function visibleHtml(html: string): string {
  return html
    .replace(/<!--.*?(-->|$)|<!\[CDATA\[.*?(\]\]>|$)|<[!?][^>]*(>|$)/gs, "")
    .replace(/<(\/?[a-z][^\s/>]*)((?:"[^"]*"|'[^']*'|[^>])*)(?:>|$)/gi, (_, name: string, attributes: string) => {
      if (!/^\/?[a-z\d]{1,20}$/i.test(name)) return "";
      return `<${name}${/\s(?:src|href)="https?:[^"\s]*"/.exec(attributes)?.[0] ?? ""}>`;
    });
}
