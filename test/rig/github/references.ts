import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { FULL_NAME, sameName } from "./state.ts";

const MENTION = /(?<![\w`/])@([a-z\d][a-z\d-]*(?:\/[\w-]+)?)/gi;
const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w.-]+\/[\w.-]+)?#|GH-|https?:\/\/[^/\s]+\/(\S+?)\/issues\/)(\d+)/gi;

export function mentionsIn(markdown: string) {
  if (!/@|&#|&commat;/.test(markdown)) return [];
  return [...new Set([...prose(markdown).matchAll(MENTION)].map((match) => match[1] as string))];
}

export const closedByBody = (markdown: string) => closedByMessage(prose(markdown));

/** A commit message is not Markdown, so backticks shield nothing in it. */
export function closedByMessage(text: string) {
  return [...text.matchAll(CLOSING)]
    .filter((match) => sameName(match[1] ?? match[2] ?? FULL_NAME, FULL_NAME))
    .map((match) => Number(match[3]));
}

/** The rendered text, less code and comments. */
function prose(markdown: string) {
  return flatten(fromMarkdown(markdown))
    .replace(/<!--.*?-->|<(code|pre)\b.*?<\/\1>/gis, " … ")
    .replace(/<\/?[a-z][^>]*>/gi, " ");
}

function flatten(node: Nodes): string {
  if (node.type === "code" || node.type === "inlineCode") return " … ";
  if (node.type === "text") return node.value.replaceAll("<", "‹");
  if ("children" in node) return ` ${node.children.map(flatten).join("")} `;
  return "value" in node ? node.value : " ";
}
