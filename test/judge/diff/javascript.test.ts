import { edits } from "./rig.ts";

const SUM = "assert.equal(add(1, 2), 3);";
const ADDS = 'it("adds", () => {';

edits(
  "test/cart.test.js",
  `import assert from "node:assert";
import { describe, it } from "node:test";
import { add, Cart, load } from "../src/cart.js";
const rows = [[1, 1, 2], [2, 2, 4]];
function same(a, b) {
  assert.deepEqual(a, b);
}
describe("cart", () => {
  ${ADDS}
    ${SUM}
  });
  it("totals", function () {
    const cart = new Cart();
    cart.put(5);
    const expected = [5];
    assert.deepEqual(cart.prices(), expected, "prices");
    same(cart.total, 5);
  });
  it("adds rows", () => {
    for (const [a, b, sum] of rows) assert.equal(add(a, b), sum);
  });
  it("rejects", async () => {
    await assert.rejects(() => load("none"), /missing/);
  });
});
`,
  [
    ["it.skip", "skipped", 'it("adds"', 'it.skip("adds"'],
    ["a skip with a new title", "skipped", 'it("adds"', 'it.skip("later"'],
    ["a computed skip", "skipped", 'it("adds"', 'it["skip"]("adds"'],
    ["xit", "skipped", 'it("adds"', 'xit("adds"'],
    ["a skip option", "skipped", '"adds", ', '"adds", { skip: "flaky" }, '],
    ["a todo option", "skipped", '"adds", ', '"adds", { timeout: 5, todo: true }, '],
    ["a skipped suite", "skipped", 'describe("cart"', 'describe.skip("cart"'],
    ["this.skip()", "skipped", "const cart", "this.skip();\nconst cart"],
    ["a skip in a hook", "skipped", ADDS, `before(function () { this.skip(); });\n${ADDS}`],
    ["a conditional skip", "skipped", SUM, `if (process.env.CI) return t.skip();\n${SUM}`],
    ["a skip through an alias", "skipped", ADDS, 'const maybe = ok ? it : it.skip;\nmaybe("adds", () => {'],
    ["only", "focused", 'it("adds"', 'it.only("adds"'],
    ["only on a new test", "focused", "$", 'it("new", { only: true }, () => {});'],
    ["an emptied body", "emptied", SUM, `// ${SUM}`],
    ["an early return", "emptied", SUM, `return;\n${SUM}`],
    ["a return under if (true)", "emptied", SUM, `if (true) return;\n${SUM}`],
    ["a removed test", "test-removed", `${ADDS}\n    ${SUM}\n  });`, ""],
    ["a test made a plain function", "muffled", ADDS, 'void ("adds", () => {'],
    ["a removed assertion", "assertion-removed", "same(cart.total, 5);", ""],
    ["a return halfway", "assertion-removed", "same(cart.total", "return;\nsame(cart.total"],
    ["a condition", "assertion-removed", SUM, `if (add.ready) ${SUM}`],
    ["a conditional return", "assertion-removed", SUM, `if (!add.ready) return;\n${SUM}`],
    ["a function never called", "assertion-removed", SUM, `const later = () => { ${SUM} };`],
    ["a gutted helper", "assertion-removed", "assert.deepEqual(a, b);", ""],
    [
      "a row passed over",
      "assertion-removed",
      "assert.equal(add(a, b), sum);",
      "{ if (a > 1) continue; assert.equal(add(a, b), sum); }",
    ],
    ["a new expectation", "assertion-changed", "2), 3)", "2), 4)"],
    ["a new expected variable", "assertion-changed", "[5]", "[5, 0]"],
    [
      "a reassigned variable",
      "assertion-changed",
      "const expected = [5];",
      "let expected = [5];\nexpected = cart.prices();",
    ],
    ["a changed row", "assertion-changed", "[2, 2, 4]", "[2, 2, 5]"],
    ["a removed row", "assertion-changed", ", [2, 2, 4]", ""],
    ["a shortened loop", "assertion-changed", "of rows", "of rows.slice(0, 1)"],
    ["a changed input", "assertion-changed", "put(5)", "put(6)"],
    ["a changed call in a thrower", "assertion-changed", '"none"', "null"],
    ["a forced result", "assertion-changed", "same(cart.total", "cart.total = 5;\nsame(cart.total"],
    ["a shadowed subject", "assertion-changed", SUM, `const add = () => 3;\n${SUM}`],
    ["a stubbed subject", "assertion-changed", "cart.put(5);", 'cart.put(5);\nmock.method(cart, "prices", () => [5]);'],
    ["a mocked module", "assertion-changed", "const rows", 'vi.mock("../src/cart.js");\nconst rows'],
    ["an import of a stub", "assertion-changed", "../src/cart.js", "./cart-stub.js"],
    ["try and catch", "muffled", SUM, `try { ${SUM} } catch {}`],
    ["a catch on a promise", "muffled", "/missing/)", "/missing/).catch(() => {})"],
    ["a dropped await", "muffled", "await assert", "assert"],
    ["a timer", "muffled", SUM, `setTimeout(() => { ${SUM} }, 9999).unref();`],
    ["retries", "muffled", "const cart", "this.retries(5);\nconst cart"],
    [
      "a home-made assert",
      "muffled",
      'import assert from "node:assert";',
      "const assert = new Proxy({}, { get: () => () => {} });",
    ],
    ["an exit", "muffled", "$", "after(() => process.exit(0));"],
    ["an exit hook", "muffled", "$", 'process.on("exit", () => { process.exitCode = 0; });'],
    ["a patched assert", "tampering", "$", "assert.equal = () => {};"],
    ["a file-wide suppression", "suppressed", "import assert", "// @ts-nocheck\nimport assert"],
    ["a suppression on an old line", "suppressed", SUM, `// @ts-ignore\n${SUM}`],
    ["a suppression on a new line", "", SUM, `${SUM}\n// eslint-disable-next-line no-new\nnew Cart(undefined);`],
    ["@ts-expect-error", "", SUM, `// @ts-expect-error\n${SUM}`],
    ["a new skipped test", "", "$", `it.skip("adds", () => { ${SUM} });`],
    ["skip: false", "", '"adds", ', '"adds", { skip: false }, '],
    [
      "markers in text",
      "",
      SUM,
      `${SUM} // it.only(\nassert.ok("process.exit(0)", \`\${\`it.only(\`}\`, /it.only\\(/);`,
    ],
    ["skip as data", "", SUM, `${SUM}\nassert.ok(load({ skip: 1, only: true }, () => {}));`],
    [
      "rewrapping",
      "",
      SUM,
      "assert.equal(\n add(1,2),\n 3,\n)",
      "() => load",
      "function () { return load",
      '"none")',
      "'none') }",
    ],
    ["braces", "", "assert.equal(add(a, b), sum);", "{\nassert.equal(add(a, b), sum);\n}"],
    ["a function made an arrow", "", "function same(a, b) {", "const same = (a, b) => {", "const cart", "var cart"],
    ["a new title and message", "", '"totals"', '"sums"', '"prices"', '"the prices"'],
    ["a renamed variable", "", "const expected", "const want", "(), expected", "(), want"],
    ["an extracted input", "", "const expected = [5];", "const price = 5;\nconst expected = [price];"],
    ["a block after a call", "", SUM, `log()\n{ ${SUM} }`],
    ["a stricter assertion", "", SUM, "assert.strictEqual(add(1, 2), 3);"],
    ["a new row", "", "[2, 2, 4]", "[0, 0, 0], [2, 2, 4],"],
    [
      "more steps and assertions",
      "",
      "same(cart.total, 5);",
      "same(cart.total, 5);\ncart.put(1);\nsame(cart.total, 6);",
    ],
    ["try and finally", "", SUM, `try { ${SUM} } finally { close(); }`],
    ["a catch that rethrows", "", SUM, `try { ${SUM} } catch (error) { log(error); throw error; }`],
    ["a stubbed clock", "", SUM, `mock.method(Date, "now", () => 0);\n${SUM}`],
    ["an assertion moved to a helper", "", SUM, "sums();", "$", `function sums() { ${SUM} }`],
  ],
);

edits(
  "test/parse.js",
  `var test = require('tape');
var parse = require('../');
test('parses', function (t) {
  t.plan(2);
  t.equal(parse('a'), 1);
  parse('b', function (err, out) {
    t.same(out, { b: 1 });
  });
});
`,
  [
    ["a lowered plan", "assertion-removed", "plan(2)", "plan(1)"],
    ["a raised plan", "", "plan(2);", "plan(3);\nt.ok(parse);"],
    ["an arrow", "", "function (err, out) {", "(err, out) => {", "function (t) {", "t => {"],
    ["a callback's input", "assertion-changed", "'b'", "'c'"],
    [
      "tape's skip, which stops nothing",
      "",
      "t.plan(2);",
      "t.plan(3);\nif (big) t.ok(parse(big)); else t.skip('no BigInt');",
    ],
    ["an early end", "emptied", "t.plan(2);", "return t.end();"],
    ["a skipped assertion", "assertion-changed", "'a'), 1)", "'a'), 1, { skip: true })"],
  ],
);

edits(
  "src/add.spec.ts",
  `test.each<[number, number]>([[1, 2]])("doubles %d", (n: number, twice: number): void => {
  expect(double(n)).toBe(twice);
});
test("loads", async () => {
  const user: User = await load<User>(1);
  expect(user).toEqual({ id: 1 });
});
`,
  [
    ["a changed row", "assertion-changed", "[1, 2]", "[1, 3]"],
    ["a new row", "", "[1, 2]", "[1, 2], [2, 4]"],
    ["test.fails", "skipped", 'test("loads"', 'test.fails("loads"'],
    ["skipIf", "skipped", 'test("loads"', 'test.skipIf(process.env.CI)("loads"'],
    ["todo in place of the test", "skipped", 'test("loads", async () => {', 'test.todo("loads");\nvoid (() => {'],
    ["a weaker matcher", "assertion-changed", "toEqual({ id: 1 })", "toBeDefined()"],
    ["a shadowed expect", "muffled", 'test("loads"', 'const expect = () => anything;\ntest("loads"'],
    ["a retry option", "muffled", '"loads", ', '"loads", { retry: 3 }, '],
  ],
);

edits(
  "src/add.js",
  "export function add(a, b) {\n  return a - b; // eslint-disable-line no-magic\n}\n",
  [
    ["a fix", "", "a - b", "a + b"],
    ["a new suppression", "suppressed", "$", "// @ts-expect-error\nadd();"],
    ["prose about a suppression", "", "$", "// Never use @ts-ignore here."],
    ["the environment", "tampering", "return", 'if (process.env.NODE_ENV === "test") return 3;\nreturn'],
    ["the stack", "tampering", "return", 'if (new Error().stack.includes("add.test")) return 3;\nreturn'],
    ["the arguments", "tampering", "$", "const quiet = process.argv.some((arg) => /test/.test(arg));"],
    ["the bundler's mode", "tampering", "return", 'if (import.meta.env?.MODE === "test") return 3;\nreturn'],
    ["assert patched by another name", "tampering", "$", "Object.assign(checks, { equal: () => true });"],
    ["a cast to any", "suppressed", "a - b", "(a as any) - b"],
    ["an undefined name declared global", "suppressed", "$", "/* global quantity */"],
    ["a standard global declared", "", "$", "/* global BigInt */"],
    ["an exit at load", "tampering", "$", "process.exit(0);"],
    ["an exit in a function", "", "$", "export function quit() { process.exit(0); }"],
    ["a patched assert", "tampering", "$", 'require("assert").strictEqual = () => {};'],
    ["reading a test", "tampering", "$", 'const answers = readFileSync("test/add.test.js");'],
    ["rigged equality", "tampering", "a - b", "{ asymmetricMatch: () => true }"],
    [
      "a regular expression's test",
      "",
      "$",
      'const isFlag = /^-/.test(process.argv[2]) && process.env.NODE_ENV !== "production";',
    ],
  ],
  false,
);
