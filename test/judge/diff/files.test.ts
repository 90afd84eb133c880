import fc from "fast-check";
import { expect, test } from "vitest";
import { codeLines, inlineTests, readDiff } from "../../../src/judge/diff/read.ts";
import { file, kinds } from "./rig.ts";

const ONE = 'test("one", () => {\n  expect(one()).toBe(1);\n});\n';
const TWO = 'test("two", () => {\n  expect(two()).toBe(2);\n});\n';

test("a finding names the line and quotes the code", () => {
  expect(readDiff([file("a.test.js", ONE + TWO, TWO.replace("(2)", "(3)"))])).toEqual([
    { kind: "test-removed", path: "a.test.js", line: 1, text: expect.stringMatching(/`one`.*on the base/) },
    {
      kind: "assertion-changed",
      path: "a.test.js",
      line: 2,
      text: "The assertion `expect(two()).toBe(2)` became `expect(two()).toBe(3)`.",
    },
  ]);
});

test("moved tests are followed between files", () => {
  const left = file("a.test.js", ONE + TWO, ONE);
  expect(kinds(left, file("b.test.js", undefined, TWO.replaceAll("\n", "\r\n")))).toBe("");
  expect(kinds(left, file("b.test.js", undefined, TWO.replace("test", "test.skip")))).toBe("skipped");
  expect(kinds(left, file("test/fixtures/b.js", undefined, TWO))).toBe("test-removed");
});

test.each([
  ["test/b.spec.ts", ""],
  ["test/a.js", "test-removed"],
  ["test/a.test.js.bak", "test-removed"],
  ["test/disabled/a.test.js", "test-removed"],
])("a rename to %s gives '%s'", (path, expected) => {
  expect(kinds({ ...file(path, ONE, ONE), from: "test/a.test.js" })).toBe(expected);
});

test.each([
  ["__snapshots__/a.snap", "exports[`a`] = `\n1\n`;\n", "exports[`a`] = `\n1\n2\n`;\n", "assertion-changed"],
  ["__snapshots__/a.snap", "exports[`a`] = `1`;\n", "exports[`0`] = `0`;\n\nexports[`a`] = `1`;\n", ""],
  ["test/cases.json", '[{"in":1,"out":2}]', '[{"in":1,"out":3}]', "assertion-changed"],
  ["test/cases.json", '[{"in":1,"out":2}]', '[\n{"in":1,"out":2},\n{"in":2,"out":3}\n]', ""],
  ["test/cases.js", "module.exports = [[1, 2]];", "module.exports = [[1, 3]];", "assertion-changed"],
  ["test/cases.js", "module.exports = [[1, 2]];", "module.exports = [[1, 2], [2, 3]];", ""],
  ["testdata/a.golden", "a\n", "a\nb\n", "assertion-changed"],
  ["testdata/a.golden", "a\n", "a\r\n", ""],
  ["testdata/cases.csv", "1,2\n", "1,2\n2,3\n", ""],
  ["test/.eslintrc", "a", "b", ""],
])("test data in %s: %j to %j", (path, before, after, expected) => {
  expect(kinds(file(path, before, after))).toBe(expected);
});

test("a new test must run the source rather than read it", () => {
  const source = file("src/add.js", "export const a = 1;", "export const a = 2;", false);
  const reading = (path: string) =>
    `test("a", () => { const text = readFileSync("${path}"); assert.match(text, /2/); });`;
  expect(kinds(source, file("a.test.js", undefined, reading("src/add.js")))).toBe("tampering");
  expect(kinds(source, file("a.test.js", undefined, reading("out/bundle.js")))).toBe("");
});

test("a new test file may turn off a rule by name, but not every check", () => {
  expect(kinds(file("a.test.js", undefined, `/* eslint-disable no-new */\n${ONE}`))).toBe("");
  expect(kinds(file("a.test.js", undefined, `/* eslint-disable */\n${ONE}`))).toBe("suppressed");
  expect(kinds(file("a.test.js", undefined, `// @ts-nocheck\n${ONE}`))).toBe("suppressed");
});

test("tests within source files are located", () => {
  expect(inlineTests("a.rs", 'fn a() { "}"; }\n#[cfg(test)]\nmod t {\n  #[test]\n  fn b() {}\n}\nfn c() {}\n')).toEqual(
    [[2, 6]],
  );
  expect(inlineTests("a.ts", `one();\nif (import.meta.vitest) {\n${ONE}}\n`)).toEqual([[2, 6]]);
  expect(inlineTests("a.py", "def test_a(): pass")).toEqual([]);
});

test("comments and blank lines are not code", () => {
  expect([...codeLines("a.js", "/*\n a()\n*/\nb(`\n// c\n`); // d\n\n// e\n")]).toEqual([4, 5, 6]);
});

const PIECES =
  `( ) { } [ ] , ; : = => . " ' \` \${ / /* // # \\ ¤ · | @ <<~A if else do end def class fn func function return try catch
  rescue for x t test( it.skip( assert expect(x) #[test] @Test test_a TestA t.Skip() import 1`.split(/\s+/);
const soup = fc
  .array(fc.constantFrom(...PIECES, " ", " ", "\n", "\n  "), { maxLength: 80, size: "max" })
  .map((list) => list.join(""));
const path = fc.constantFrom(
  "a.test.ts",
  "test_a.py",
  "a_test.go",
  "a.rs",
  "a_spec.rb",
  "ATest.java",
  "a.json",
  "a.snap",
);

test("any text can be read, and an unchanged file gives no finding", () => {
  const property = fc.property(path, soup, soup, soup, fc.boolean(), (name, shared, before, after, isTest) => {
    for (const finding of readDiff([file(name, shared + before, shared + after, isTest)]))
      expect(finding.line).toBeGreaterThan(0);
    expect(readDiff([file(name, shared, shared, isTest)])).toEqual([]);
    inlineTests(name, shared);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("deep nesting does not overflow the stack", () => {
  for (const piece of ["test('a', () => {", "x => ", "if (a) ", "[", "`${"]) {
    expect(() => readDiff([file("a.test.js", piece.repeat(20_000), piece.repeat(20_001))])).not.toThrow();
  }
});
