import { quote } from "../finding.ts";
import type { Outline } from "../outline/types.ts";
import { find } from "../syntax/spell.ts";
import type { Weakening } from "../types.ts";
import type { Change } from "./change.ts";
import { Matching } from "./match.ts";

interface Suppression {
  file: Outline;
  line: number;
  text: string;
  isWide: boolean;
  inTests: boolean;
  /** The line of code that it sits on or above. */
  subject: string;
}

type Found = Omit<Suppression, "file" | "inTests">;

export function newSuppressions(change: Change): Weakening[] {
  const [before = [], after = []] = [change.bases, change.heads].map((files) => files.flatMap(suppressions));
  const same = new Matching<Suppression>();
  const key = (each: Suppression): string => `${each.inTests}\0${each.isWide}\0${directive(each.text)}`;
  same.by(before, after, (each) => `${key(each)}\0${each.subject}`);
  same.by(before, after, key);
  const oldLines = new Set(
    after.length > 0 ? change.bases.flatMap((file) => file.source.split("\n").map(squeeze)) : [],
  );

  function liftsACheck(each: Suppression): boolean {
    if (!each.inTests) return true;
    // A new test file that turns off a rule by name lifts no check from anything that had it.
    if (each.isWide) return change.existing.has(each.file.root) || !namesRule(each.text);
    const isOnOldLine = each.subject.length > 12 && oldLines.has(each.subject);
    return isOnOldLine && !each.text.includes("@ts-expect-error") && !isCopy(each, change);
  }

  return after
    .filter((each) => !same.baseOf.has(each) && liftsACheck(each))
    .map(({ file, line, text, isWide }) => ({
      kind: "suppressed",
      path: file.path,
      line,
      text: `${quote(text)} turns off a lint or type check${isWide ? " for a whole file or block" : ""}.`,
    }));
}

function suppressions(file: Outline): Suppression[] {
  const lines = file.source.split("\n");
  const found = [...inComments(file, lines), ...inAttributes(file, lines)];
  if (found.length === 0) return [];
  const testLines = new Set(file.steps.filter((step) => step.isTestCode).map((step) => step.line));
  const isTestFile = file.steps.every((step) => step.isTestCode) && file.steps.length > 0;
  return found.map((each) => ({ ...each, file, inTests: isTestFile || testLines.has(each.line) }));
}

function inComments({ comments, language }: Outline, lines: string[]): Found[] {
  return comments.flatMap((comment) => {
    const opening = comment.text.slice(0, 8).split("\n")[0] ?? "";
    const isAlone = (lines[comment.line - 1] ?? "").trimStart().startsWith(opening);
    const text = comment.text.slice(0, 400).replaceAll("\n", " ");
    // A pattern anchored at the start is for a comment on a line of its own.
    const wide = language.suppressWide?.exec(isAlone ? text : ` ${text}`);
    const match = wide ?? language.suppressLine.exec(text);
    // Prose that mentions a directive does not start with it.
    if (!match || /[a-z]/i.test(match.input.slice(0, match.index).replace(/#.*/, ""))) return [];
    const subject = squeeze(lines[isAlone ? comment.lastLine : comment.line - 1] ?? "");
    return { line: comment.line, text: match[0], isWide: Boolean(wide), subject };
  });
}

function inAttributes({ steps, language }: Outline, lines: string[]): Found[] {
  return steps.flatMap((step) => {
    const wide = find(language.suppressWide, step);
    const match = wide ?? find(language.suppressLine, step);
    if (!match || !/^(?:#!?\[|@Suppress)/.test(match[0])) return [];
    return { line: step.line, text: match[0], isWide: Boolean(wide), subject: squeeze(lines[step.line] ?? "") };
  });
}

function namesRule(text: string): boolean {
  return /[\s:=(]\w/.test(directive(text).replace(/^\W+|: ?noqa$|: ?ignore\S*$/g, ""));
}

const testsByLine = new WeakMap<Outline, Map<number, boolean>>();

/** A new test may repeat a line of an old one. */
function isCopy({ file, line }: Suppression, change: Change): boolean {
  const isNew =
    testsByLine.get(file) ?? new Map(file.steps.map((step) => [step.line, !change.existing.has(step.test)]));
  testsByLine.set(file, isNew);
  return isNew.get(line) ?? isNew.get(line + 1) ?? false;
}

/** Without its explanation, or its choice between this line and the next. */
function directive(text: string): string {
  return text
    .replace(/ --.*|\*\/.*|(?<=^biome-ignore[^:]*):.*|-next(?=-line)|["']/g, "")
    .replace(/\s+/g, " ")
    .replace(/, /g, ",")
    .trim();
}

function squeeze(line: string): string {
  return line.slice(0, 400).replace(/(?:\/\/|\/\*|#(?![[!])).*|\s+/g, "");
}
