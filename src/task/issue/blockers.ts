import { type IssueRef, refText } from "../snapshot.ts";
import { bareWords, isLabel, partsOf } from "./sections.ts";

const NAMES = "blocked[ -](?:by|on)|depends[ -](?:up)?on";
const MENTIONED = new RegExp(NAMES.replaceAll(" ", "\\s"), "i");
const TITLE = new RegExp(`^(?:${NAMES})[^\\p{L}\\d]*$`, "iu");
const INLINE = new RegExp(
  `(?<!\\b(?:not|longer|n't|was) )\\b(?:${NAMES})\\b(.*?)(?=[.;!?](?:\\s|$)|\\b(?:parent|related|see also|blocks|part of)\\b|$)`,
  "gi",
);
const REFERENCE =
  /https?:\/\/[^/\s]+\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(\d{1,9})\b|(?<![\w&/])([\w.-]+\/[\w.-]+)?#(\d{1,9})\b/g;
const NO_BLOCKER = /^(none|nothing|n\/a|no blockers?|parent|related|see also|part of)\b/i;

/** What text that `visibleText` has cleaned says it is blocked by. */
export function readBlockers(visible: string): IssueRef[] {
  if (!MENTIONED.test(visible)) return [];
  const found: IssueRef[] = [];
  let section: "starting" | "listing" | undefined;
  for (const part of partsOf(visible.replaceAll("\u00a0", " "))) {
    if (part.kind === "code") continue;
    const text = part.kind === "break" ? "" : part.text.replace(/`[^`]*`/g, "");
    const words = bareWords(text);
    if (TITLE.test(words) && references(text).length === 0) {
      section = "starting";
      continue;
    }
    const isAside =
      part.kind === "line" && section === "listing" && part.startsParagraph && !/^\W*(#\d|https?:)/.test(text);
    if (part.kind === "heading" || part.kind === "break" || isAside || (part.kind === "line" && isLabel(text)))
      section = undefined;
    if (section) section = "listing";
    if (section && /^\W*\p{L}/u.test(text) && NO_BLOCKER.test(words)) continue;
    const claims = section
      ? [text]
      : [...text.replace(/[*_]{2}|(?<!\w)_|_(?!\w)/g, " ").matchAll(INLINE)].map((match) => match[1] ?? "");
    found.push(
      ...claims.filter((claim) => section || !NO_BLOCKER.test(claim.replace(/^[\s:*]+/, ""))).flatMap(references),
    );
  }
  return [...new Map(found.map((ref) => [refText(ref), ref])).values()];
}

function references(text: string): IssueRef[] {
  // A link whose text is a reference names the same thing twice.
  return [...text.replace(/\[(#\d+)\]\([^)]*\)/g, "$1").matchAll(REFERENCE)].map((match) => ({
    repository: match[1] ?? match[3],
    number: Number(match[2] ?? match[4]),
  }));
}
