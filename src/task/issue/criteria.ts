import { bareWords, isLabel, LINE_DEPTH, type Part, partsOf } from "./sections.ts";

const NAMES = "acceptance[ -]criteri(?:a|on)|acceptance(?: tests?)?|done when|definition of done";
const MENTIONED = new RegExp(NAMES.replaceAll(" ", "\\s"), "i");
const TITLE = new RegExp(`^(?:${NAMES})\\s*(?:\\([^)]*\\))?[^\\p{L}\\d]*$`, "iu");
const INLINE_TITLE = new RegExp(`^[^\\p{L}]*(?:${NAMES})[*_]*\\s*[:：][*_]*\\s*(\\S.*)$`, "iu");
const PLACEHOLDER = /^(no response|none|n\/?a|tbd|tbc|todo)?[^\p{L}\d]*$/iu;
const STEP = /^(given|when|then|and|but)\b/i;
const SCENARIO = /^(scenario|example)\b[^:]*:/i;
const TYPED_BULLET = /^(?:[•◦▪‣–—☐☑✅]|-?\[[ xX]?\]|-(?=\p{L})|(?:AC)?[- ]?\d+[.):])\s*/u;

/** The acceptance criteria in text that `visibleText` has cleaned: those of the first section that has any. */
export function readCriteria(visible: string): string[] {
  if (!MENTIONED.test(visible)) return [];
  const parts = partsOf(visible.replaceAll("\u00a0", " "));
  for (const [at, part] of parts.entries()) {
    if (part.kind !== "heading" && part.kind !== "line") continue;
    const inline = INLINE_TITLE.exec(part.text)?.[1];
    const isTitle = TITLE.test(bareWords(part.text));
    if (!isTitle && inline === undefined) continue;
    const opening: Part[] =
      isTitle || inline === undefined ? [] : [{ kind: "line", text: inline, startsParagraph: true }];
    const section = sectionOf([...opening, ...parts.slice(at + 1)], part.kind === "heading" ? part.depth : LINE_DEPTH);
    const criteria = criteriaIn(section).filter((text) => !PLACEHOLDER.test(text.replace(/[*_]/g, "").trim()));
    if (criteria.length > 0) return criteria;
  }
  return [];
}

const OTHER_SECTION =
  /^(out of scope|non-goals?|notes?|blocked by|depends on|parent|related|references?|tasks|context|background)\b[^.]{0,20}$/i;

function sectionOf(parts: Part[], depth: number): Part[] {
  let hasContent = false;
  const end = parts.findIndex((part) => {
    if (part.kind === "break") return hasContent;
    const words = part.kind === "heading" || part.kind === "line" ? bareWords(part.text) : "";
    if (OTHER_SECTION.test(words) || TITLE.test(words)) return true;
    if (part.kind === "heading") return part.depth <= depth;
    const isHeadingLine = part.kind === "line" && isLabel(part.text) && !SCENARIO.test(words) && !STEP.test(words);
    if (isHeadingLine) return depth === LINE_DEPTH && (hasContent || !/^[^*_<]*:$/.test(part.text));
    hasContent = true;
    return false;
  });
  return end < 0 ? parts : parts.slice(0, end);
}

function criteriaIn(section: Part[]): string[] {
  const parts = section.flatMap((part): Part[] =>
    part.kind === "code" && /^(gherkin|cucumber|feature)$/i.test(part.language)
      ? part.text.split("\n").map((line) => ({ kind: "line", text: line.trim(), startsParagraph: false }))
      : [part],
  );
  const criteria: string[] = [];
  const prose: string[] = [];
  let scenario: "titled" | "open" | "concluded" | undefined;
  for (const part of parts) {
    if (part.kind === "code" || part.kind === "break") continue;
    const words = bareWords(part.text);
    const step = STEP.exec(words)?.[1]?.toLowerCase();
    const isListed = part.kind === "item" || (part.kind === "line" && TYPED_BULLET.test(part.text));
    const text = part.kind === "line" ? part.text.replace(TYPED_BULLET, "") : part.text;
    const continues =
      scenario !== undefined &&
      (step === undefined
        ? part.kind === "line" && !isListed && !part.startsParagraph && !SCENARIO.test(words)
        : scenario === "titled" || (step !== "given" && (step !== "when" || scenario === "open")));
    if (continues) criteria.push(`${criteria.pop()} ${text}`.trim());
    else if (isListed || step === "given" || step === "when" || SCENARIO.test(words)) criteria.push(text);
    else if (part.kind === "line" && !isLabel(text))
      prose.push(part.startsParagraph || /[.!?]$/.test(prose.at(-1) ?? ".") ? text : `${prose.pop()} ${text}`);

    if (!continues && !SCENARIO.test(words) && step !== "given" && step !== "when") scenario = undefined;
    else if (/\bthen\b/i.test(words) || (continues && scenario === "concluded")) scenario = "concluded";
    // A listed "When…" with no "Given" before it is a sentence of its own.
    else if (!continues && isListed && step === "when") scenario = "concluded";
    else scenario = SCENARIO.test(words) ? "titled" : "open";
  }
  // Prose counts only where there is no list: beside one, it is an introduction or an aside.
  return criteria.length > 0 ? criteria : prose.filter((text) => !text.endsWith(":") && bareWords(text) !== "");
}
