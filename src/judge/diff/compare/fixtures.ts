import { at, cite, quote } from "../finding.ts";
import { languageOf, PATHS } from "../languages.ts";
import { whole } from "../outline/claims.ts";
import { isImport, target } from "../outline/names.ts";
import { outline } from "../outline/outline.ts";
import { topLevel } from "../outline/tree.ts";
import type { Outline, Step } from "../outline/types.ts";
import type { ChangedFile, Weakening } from "../types.ts";
import type { Change } from "./change.ts";
import { Matching } from "./match.ts";
import { onlyGrew } from "./rows.ts";

/** Snapshots, expected outputs and other data that existing tests read. */
export function compareData(files: ChangedFile[]): Weakening[] {
  const arrived = new Set(files.filter((file) => file.before === undefined).map((file) => file.after));
  return files.flatMap(({ path, from = path, before, after, wasTest }): Weakening[] => {
    if (!wasTest || before === undefined || PATHS.furniture.test(from)) return [];
    if (languageOf(from) && !PATHS.snapshot.test(from)) return [];
    if (after === undefined) {
      const text = `The test data ${quote(from)} was deleted (the line is on the base).`;
      return arrived.has(before) ? [] : [{ kind: "assertion-removed", path: from, line: 1, text }];
    }
    const isGolden = PATHS.golden.test(from);
    const isStructured = from.endsWith(".json") || /^exports\[/m.test(before);
    if (isStructured && keepsEntries(from, before, after, !isGolden)) return [];
    const difference = firstDifference(path, before, after, isStructured || isGolden);
    return difference ? [difference] : [];
  });
}

/** JSON and Jest's snapshots are read as JavaScript, so that layout and new entries are no change. */
function keepsEntries(path: string, before: string, after: string, mayGrow: boolean): boolean {
  const script = languageOf(".js");
  if (!script) return false;
  const read = (text: string): Outline => outline(path, path.endsWith(".json") ? `data=${text}` : text, script, true);
  return lostData(read(before), read(after), mayGrow).length === 0;
}

/** Tables and values in test code that has no tests of its own, for other files to use. */
export function compareSharedData(change: Change): Weakening[] {
  const texts = new Set(change.heads.flatMap(topLevel).map(whole));
  return change.bases.flatMap((base) => {
    const head = change.tests.headOf.get(base.root)?.file;
    if (!head || base.tests.length > 1 || base.steps.some((step) => step.claim || !step.isTestCode)) return [];
    const isGolden = PATHS.golden.test(base.path);
    return lostData(base, head, !isGolden)
      .filter((step) => (isGolden || isData(step)) && !texts.has(whole(step)))
      .map((step) =>
        at(step, "assertion-changed", `The test data ${cite(step)} was changed or removed (the line is on the base).`),
      );
  });
}

function isData(step: Step): boolean {
  if (/^export default[[{]/.test(step.code)) return true;
  return /=[[{("\d]/.test(step.code) && step.role === "other" && !isImport(step);
}

function lostData(base: Outline, head: Outline, mayGrow: boolean): Step[] {
  const [before, after] = [topLevel(base), topLevel(head)];
  const same = new Matching<Step>();
  same.by(before, after, (step) => step.text);
  same.by(before, after, (step) => JSON.stringify(target(step) ?? step.code.slice(0, 14)));
  return before.filter((step) => {
    const now = same.headOf.get(step);
    return !now || (now.text !== step.text && !(mayGrow && onlyGrew(step, now)));
  });
}

/** The first line of the base that is gone or, if `isExact`, the first that differs. */
function firstDifference(path: string, before: string, after: string, isExact: boolean): Weakening | undefined {
  const [old = [], now = []] = [before, after].map((text) =>
    text
      .trimEnd()
      .split("\n")
      .map((line) => line.trimEnd()),
  );
  const remaining = new Set(now);
  const gone = old.findIndex((line) => line !== "" && !remaining.has(line));
  if (gone >= 0) {
    const text = `${quote(old[gone] ?? "")} was changed or removed in data that tests read (the line is on the base).`;
    return { kind: "assertion-changed", path, line: gone + 1, text };
  }
  if (!isExact || old.join("\n") === now.join("\n")) return undefined;
  const differs = now.findIndex((line, index) => line !== old[index]);
  const index = differs < 0 ? now.length - 1 : differs;
  return {
    kind: "assertion-changed",
    path,
    line: index + 1,
    text: `An expected output changed, at ${quote(now[index] ?? "")}.`,
  };
}
