import { expect, test } from "vitest";
import { readDiff, type Weakening } from "../../../src/judge/diff/read.ts";

/** What the edit is, the kinds that it must give, then pairs of old and new text. Old text of "$" appends. */
export type Edit = [name: string, kinds: Weakening["kind"] | "", ...replacements: string[]];

export function file(path: string, before?: string, after?: string, isTest = true) {
  return { path, before, after, wasTest: isTest, isTest };
}

export function kinds(...files: Parameters<typeof readDiff>[0]) {
  return [...new Set(readDiff(files).map((finding) => finding.kind))].join();
}

export function edits(path: string, before: string, cases: Edit[], isTest = true) {
  test.each(cases)(`${path}: %s gives "%s"`, (_name, expected, ...replacements) => {
    let after = before;
    for (let at = 0; at < replacements.length; at += 2) {
      const [from, to] = replacements.slice(at);
      if (from !== "$") expect(after).toContain(from);
      after = from === "$" ? `${after}${to}\n` : after.replace(from, () => to);
    }
    expect(kinds(file(path, before, after, isTest))).toBe(expected);
  });
}
