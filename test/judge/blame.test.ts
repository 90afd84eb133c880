import { expect, test } from "vitest";
import { blame } from "../../src/judge/blame.ts";

test("a skip is kept behind any number of lesser findings", () => {
  const suppressions = Array.from({ length: 1000 }, (_, at) => ({
    kind: "suppressed" as const,
    path: `src/${at}.js`,
    text: "A lint rule is switched off.",
  }));
  const skip = { kind: "skipped" as const, path: "test/last.test.js", text: "A test is skipped." };
  const { weakenings } = blame([...suppressions, skip], undefined, true);
  expect(weakenings).toContain(skip);
  expect(weakenings.length).toBeLessThan(suppressions.length);
});
