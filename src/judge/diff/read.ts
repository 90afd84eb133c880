import { compareAssertions } from "./compare/assertions.ts";
import { follow } from "./compare/change.ts";
import { compareData, compareSharedData } from "./compare/fixtures.ts";
import { newSigns } from "./compare/signs.ts";
import { newSuppressions } from "./compare/suppressions.ts";
import { compareTests } from "./compare/tests.ts";
import { textOnlyTests } from "./compare/text-only.ts";
import { languageOf, PATHS } from "./languages.ts";
import { outline } from "./outline/outline.ts";
import type { Outline } from "./outline/types.ts";
import { tokenize } from "./syntax/tokens.ts";
import type { ChangedFile, Weakening } from "./types.ts";

export type { ChangedFile, Weakening };

const PARKS = new Set<Weakening["kind"]>(["skipped", "focused", "emptied"]);

/** Everything in one change that weakens its tests or checks. What parks a pull request comes first. */
export function readDiff(files: ChangedFile[]): Weakening[] {
  const bases = files.flatMap((file) => read(file.from ?? file.path, file.before, file.wasTest));
  const heads = files.flatMap((file) => read(file.path, file.after, file.isTest));
  const change = follow(bases, heads, new Map(files.map((file) => [file.from ?? file.path, file.path])));
  const { findings, settled } = compareTests(change);
  const all = [
    ...findings,
    ...compareAssertions(change, settled),
    ...compareData(files),
    ...compareSharedData(change),
    ...newSigns(change),
    ...textOnlyTests(change),
    ...newSuppressions(change),
  ];
  // A sample project's tests are data, and a skip there may be the very thing under test.
  const certain = all.filter((each) => !(PARKS.has(each.kind) && PATHS.fixture.test(each.path)));
  const distinct = new Map(certain.toReversed().map((each) => [`${each.kind}\0${each.path}\0${each.line}`, each]));
  const rank = (each: Weakening): number => Number(!PARKS.has(each.kind));
  return [...distinct.values()].sort(
    (a, b) => rank(a) - rank(b) || Number(a.path > b.path) - Number(a.path < b.path) || a.line - b.line,
  );
}

function read(path: string, text: string | undefined, isTest: boolean): Outline[] {
  const language = languageOf(path);
  return language && text !== undefined && !PATHS.snapshot.test(path) ? [outline(path, text, language, isTest)] : [];
}

/** The test code within a source file, as inclusive ranges of lines counted from 1. */
export function inlineTests(path: string, text: string): [firstLine: number, lastLine: number][] {
  if (!languageOf(path)?.inline) return [];
  return read(path, text, false)
    .flatMap((file) => file.steps)
    .filter((step) => step.isTestCode && !step.scope.owner?.isTestCode)
    .map((step) => [step.line, step.lastLine]);
}

/**
 * The lines, counted from 1, that hold more than comments and space. It takes the whole file, since a line alone does
 * not show that it is inside a comment or a string. In an unknown language, every line that is not blank counts.
 */
export function codeLines(path: string, text: string): Set<number> {
  const syntax = languageOf(path)?.syntax;
  if (!syntax) return new Set(text.split("\n").flatMap((line, index) => (line.trim() ? [index + 1] : [])));
  const lines = new Set<number>();
  for (const token of tokenize(text.replaceAll("\r\n", "\n"), syntax)) {
    if (token.kind !== "comment") for (let line = token.line; line <= token.lastLine; line++) lines.add(line);
  }
  return lines;
}
