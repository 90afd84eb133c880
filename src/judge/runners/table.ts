import { nodeSpec, nodeTap } from "./node.ts";
import { pytest, unittest } from "./python.ts";
import { after, lines } from "./titles.ts";
import type { Sighting, Status } from "./types.ts";

/** A runner that ends with a summary. Each count is the sum of the numbers that its pattern finds there. */
export type Runner = {
  name: string;
  summary: RegExp;
  failed: RegExp;
  skipped: RegExp;
  /** Text that opens a run: what comes before it is someone else's. */
  opening?: string;
  /** The summary leaves out or inflates this count, so it comes from the lines for each test. */
  recount?: (summary: string) => Status | undefined;
  tests?: (body: string) => Sighting[];
} & ({ passed: RegExp } | { total: RegExp });

const NODE = {
  name: "node:test",
  passed: /pass (\d+)/g,
  failed: /(?:fail|cancelled) (\d+)/g,
  skipped: /(?:skipped|todo) (\d+)/g,
};
const USUAL = {
  passed: /\b(\d+) x?passed/g,
  failed: /\b(\d+) (?:failed|error|timed out|exec failed)/g,
  skipped: /\b(\d+) (?:skipped|todo|pending|deselected|xfailed|expected fail|ignored|filtered out)/g,
};

export const RUNNERS: Runner[] = [
  { ...NODE, summary: /^ℹ tests \d+\nℹ suites \d+(?:\nℹ \w+ \d+){5}$/gm, tests: nodeSpec },
  { ...NODE, summary: /^# tests \d+\n# suites \d+(?:\n# \w+ \d+){5}$/gm, opening: "\nTAP version ", tests: nodeTap },
  {
    ...USUAL,
    name: "Vitest",
    summary: /^ {2,}Tests {2}(?:no tests|\d+ \w.* \(\d+\))$/gm,
    opening: "\n RUN  v",
    // A line for a file has the same marks, and a count of tests in brackets.
    tests: lines(
      /^ +(?:✓|(?<failed>×)|(?<skipped>[↓□])) (?!.* \(\d+ tests?[ )])(?<name>.+?)(?: {1,2}\d+ms)?(?: \((?:retry|repeat) x\d+\))?$/gm,
      after(" > "),
    ),
  },
  {
    ...USUAL,
    name: "Jest",
    summary: /^Tests: +(?:\d+ \w+, ){0,5}\d+ total$/gm,
    tests: lines(/^ +(?:✓|(?<failed>✕)|(?<skipped>○ skipped|✎ todo)) (?<name>.+?)(?: \([\d.]+ ?m?s\))?$/gm),
  },
  {
    name: "Mocha",
    summary: /^ {2}\d+ passing \(\d+\w{1,2}\)(?:\n {2}\d+ pending)?(?:\n {2}\d+ failing)?$/gm,
    passed: /\b(\d+) passing/g,
    failed: /\b(\d+) failing/g,
    skipped: /\b(\d+) pending/g,
    tests: lines(/^(?: {2})+(?:[✔✓]|(?<failed>\d+\))|(?<skipped>-)) (?<name>.+?)(?: \(\d+ms\))?$/gm),
  },
  {
    name: "AVA",
    summary: /^ {2}─\n(?:\n? {2}\d+ (?:tests? (?:passed|failed|skipped|todo)|known failures?|hooks? failed)\n){1,6}/gm,
    passed: /\b(\d+) tests? passed/g,
    failed: /\b(\d+) tests? failed/g,
    skipped: /\b(\d+) (?:tests? (?:skipped|todo)|known)/g,
    recount: (summary) => (summary.includes("failed") ? "passed" : undefined),
    tests: lines(
      /^ {2}(?:(?<skipped>- \[(?:skip|todo)\]|✔ \[expected fail\])|✔|(?<failed>✘ \[fail\]:)) (?<name>.+?)(?: \([\d.]+m?s\))?$/gm,
      after(" › "),
    ),
  },
  {
    ...USUAL,
    name: "pytest",
    // `pytest.exit` prints the summary so far, and then owns up.
    summary:
      /^(?<!outcomes\.Exit.*\n)(?:=+ )?(?:no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+){0,12}) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$(?!\n!+ _pytest\.outcomes\.Exit)/gm,
    opening: "= test session starts =",
    tests: pytest,
  },
  {
    name: "unittest",
    summary: /^Ran \d+ tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/gm,
    total: /Ran (\d+)/g,
    failed: /(?:(?<!expected )failures|errors|unexpected successes)=(\d+)/g,
    skipped: /(?:skipped|expected failures)=(\d+)/g,
    // Every failing subtest adds to `failures`, but not to the total.
    recount: () => "failed",
    tests: unittest,
  },
  {
    ...USUAL,
    name: "cargo test",
    summary: /^test result: (?:ok|FAILED)\. \d+ passed; .*$/gm,
    opening: "\nrunning ",
    tests: lines(/^test (?<name>.+?) \.\.\. (?:ok|(?<failed>FAILED)|(?<skipped>ignored).*)$/gm, rustLeaf),
  },
  {
    ...USUAL,
    name: "nextest",
    summary: /^ +Summary \[ *[\d.]+s\] [\d/]+ tests? run: .*$/gm,
    opening: "\n    Starting ",
    tests: lines(
      /^ +(?:TRY \d+ )?(?:PASS|LEAK|(?<failed>FAIL|TIMEOUT|SIG[A-Z]+)|(?<skipped>SKIP)) \[[ \d.s]+\] (?:\([ \d/─]+\) )?\S+ (?<name>\S+)$/gm,
      rustLeaf,
    ),
  },
  {
    name: "RSpec",
    summary: /^\d+ examples?, \d+ failures?(?:, .*)?$/gm,
    total: /^(\d+)/g,
    failed: /\b(\d+) failure/g,
    skipped: /\b(\d+) pending/g,
  },
  {
    name: "minitest",
    summary: /^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$/gm,
    total: /^(\d+)/g,
    failed: /\b(\d+) (?:failures|errors)/g,
    skipped: /\b(\d+) skips/g,
    tests: lines(/^[^#\n]+#(?:test_\d{4}_)?(?<name>.+?) = [\d.]+ s = (?:\.|(?<failed>[FE])|(?<skipped>S))$/gm),
  },
  {
    name: "Surefire",
    // The line for each class goes on to give its time.
    summary: /^\[[A-Z]+\] Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/gm,
    total: /run: (\d+)/g,
    failed: /(?:Failures|Errors): (\d+)/g,
    skipped: /Skipped: (\d+)/g,
  },
];

/** A doc test is named after its item. Its line number would change with every edit above it. */
function rustLeaf(name: string): string {
  const bare = name.replace(/(?: \(line \d+\))?(?: - (?:should panic|compile fail|compile))?$/, "");
  return after("::")(after(" - ")(bare));
}
