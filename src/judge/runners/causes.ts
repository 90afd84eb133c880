/**
 * `build`: a file did not compile or load. `missing`: a name does not exist, which can also fail a single test.
 * `assertion`: a test ran and disagreed. `error`: anything else that was thrown, or merely logged.
 */
export type Cause = "build" | "missing" | "assertion" | "error";

// What runners put before an error: a TAP comment, pytest's margin, Mocha's and Maven's labels.
const MARGIN = /^\s*(?:# +|E {2,}(?! |assert )|Exception during run: |\[ERROR\] )?/;
const THROWN = /^(?:(?:[\w.:]*(?:Error|Exception))(?: \[\w+\])?|error|thrown): +['"]?(?<message>.*)$/;
// Where the message starts on the next line: node:test's TAP, RSpec.
const FOLDED = /(error: )\|-\n|(Error:)\n/g;

const LINES: [Cause, RegExp][] = [
  [
    "assertion",
    /^(?:[\w.]*(?:Assertion\w*|ComparisonFailure)\b(?::| \[|$)|expect\(.*\)\.|operator: |name: .Assertion)/,
  ],
  ["assertion", /^(?:--- FAIL: |thread '.* panicked at |\d+\) Failure:$|Difference \(|Failed: |expected:? .*\d$)/],
  // With its margin, since a traceback also quotes `assert` statements that held.
  ["assertion", /^E +assert /],
  ["error", /^'test (?:timed out after|did not finish)/],
  ["build", /^(?:\S+ - |\S+: |TSError: .*)?error TS\d+: /],
  ["build", /^FAIL\t\S+ \[(?:build|setup) failed\]$/],
  ["build", /^error(?:\[E\d+\]: |: could not compile )/],
  ["build", /^(?:\S+\.java:(?:\d+: error:|\[\d+,\d+\]) |COMPILATION ERROR)/],
  ["build", /^(?:_+ ERROR collecting |ImportError while loading conftest|ImportError: Failed to import test module)/],
  ["build", /^(?:Syntax|Indentation|Tab)Error: (?!.*JSON)|^Error: Transform failed/],
  ["missing", /^(?:ModuleNotFound|Import|Load|java\.lang\.(?:NoClassDefFound|NoSuchMethod|NoSuchField))Error: /],
  ["missing", /^(?:java\.lang\.ClassNotFoundException: |Cannot find module '.*' from ')/],
];

const MISSING = [
  /^(?:Cannot find (?:module|package) |Failed to (?:resolve import|load url) |Package subpath )/,
  /^The requested module .* does not provide an export/,
  /^(?:name '\w+'|[\w$]+) is not defined/,
  /^(?:module|type object|'(?!(?:NoneType|str|bytes|int|float|bool|list|dict|tuple|set)')\w+' object) .*has no attribute/,
  /^(?:uninitialized constant |undefined (?:local variable or )?method (?!.* for nil))/,
];
const UNCALLABLE = /^(?:\(0 ?, [\w$.]+\)|(?<path>[\w$.]+)) is not a (?:function|constructor)/;
// node:test's words for a file or parent that failed because of something reported elsewhere.
const ECHO = /^(?:test failed|\d+ subtests? failed)'?$/;

export function causes(text: string): Cause[] {
  return text
    .replace(FOLDED, "$1$2 ")
    .split("\n")
    .flatMap((line) => cause(line.replace(MARGIN, "")) ?? []);
}

function cause(line: string): Cause | undefined {
  const known = LINES.find(([, pattern]) => pattern.test(line))?.[0];
  const message = THROWN.exec(line)?.groups?.message;
  if (known || message === undefined || ECHO.test(message)) return known;
  return MISSING.some((pattern) => pattern.test(message)) || isMissingFunction(message) ? "missing" : "error";
}

/** `rows.map is not a function` is about a value of the wrong type, which is behaviour. */
function isMissingFunction(message: string): boolean {
  const match = UNCALLABLE.exec(message);
  if (!match) return false;
  const [owner = "", ...members] = match.groups?.path?.split(".") ?? [];
  const method = members.at(-1);
  if (method === undefined || /^__vi|^import_/.test(owner)) return true;
  return ![Array, String, Number, Promise].some((type) => method in type.prototype);
}
