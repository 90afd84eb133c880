import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BadContract, parseContract } from "../../src/contract/parse.ts";
import { isOpen } from "../../src/contract/window.ts";

const CLEAN = `agent: claude
review-cap: 2
goals:
  backlog:
    issues: ready
    verify: npm test
    scope: [src]
    stop: It works.
    pause: { failures: 3 }
`;
const parse = (text: string) => parseContract(text, "c.yml");

function problems(text: string) {
  try {
    parse(text);
  } catch (error) {
    if (error instanceof BadContract)
      return error.problems.map(({ line, message, remedy }) => `${line}: ${message} ${remedy}`);
    throw error;
  }
  return [];
}

describe("a contract", () => {
  test.each(["issues", "verify", "scope", "stop", "pause"])("is refused when a goal lacks %s", (part) => {
    expect(problems(CLEAN.replace(new RegExp(`    ${part}:.*\n`), ""))).toEqual([
      expect.stringMatching(new RegExp(`^4: goals.backlog.*${part}`)),
    ]);
  });

  test.each([
    ["a byte-order mark", `\ufeff${CLEAN}`],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0")],
    ["quoted numbers", CLEAN.replace("cap: 2", 'cap: "2"').replace("failures: 3", "failures: '3'")],
    ["one string for a list", CLEAN.replace("[src]", "src")],
    ["another letter case", CLEAN.replace("claude", "Claude")],
    ["./src/", CLEAN.replace("[src]", "[./src/]")],
    ["a merge key", CLEAN.replace("    stop: It works.", "    <<: &shared { stop: It works. }")],
    [
      "the long forms",
      CLEAN.replace("claude", "{ name: claude }").replace("npm test", "[{ run: npm test, repeat: 1 }]"),
    ],
  ])("reads the same with %s", (_, text) => {
    expect(parse(text)).toEqual(parse(CLEAN));
  });

  test.each([
    [CLEAN.replace("[src]", "[*.js]"), /^7: .*in quotes/],
    [CLEAN.replace("[src]", "\n      - src\n      - !src/gen"), /^9: .*in quotes/],
    [CLEAN.replace("[src]", "[../x]"), /^7: .*inside the repository/],
    [CLEAN.replace("cap: 2", "cap: 0"), /^2: review-cap is 0, not a whole number from 1/],
    [CLEAN.replace("cap: 2", "cap: .inf"), /^2: review-cap/],
    [CLEAN.replace("claude", "cloud"), /^1: agent.name is "cloud", not one of claude, codex/],
    [CLEAN.replace("failures", "failurs"), /^9: .*Did you mean failures\?/],
    [CLEAN.replace("npm test", "{ run: x, timeout: 30 }"), /^6: .*with its unit/],
    [CLEAN.replace("npm test", "test $ITEM"), /^4: .*has no items/],
    [CLEAN.replace("issues: ready", "task: x\n    items: { form: ls }"), /Did you mean from\?/],
    [`${CLEAN}review-cap: 3\n`, /^10: .*Keep one/],
    [CLEAN.replace("    stop", "\tstop"), /^8: .*spaces/],
    [`${CLEAN}window: { timezone: Mars/Olympus }\n`, /^10: window.timezone/],
    [CLEAN.replace("ready", "“ready”"), /^5: .*curly quotes/],
    [`\`\`\`yaml\n${CLEAN}\`\`\`\n`, /^1: .*code fence/],
    ["", /goals is missing/],
    [`${CLEAN}#${"x".repeat(600_000)}`, /over 500000 bytes/],
    [
      `a: &a [x]\n${[..."bcdefghi"].map((name, at) => `${name}: &${name} [${`*${"abcdefgh"[at]},`.repeat(9)}]`).join("\n")}`,
      /aliases/,
    ],
  ])("names the line and the remedy (%#)", (text, message) => {
    expect(problems(text)).toContainEqual(expect.stringMatching(message));
  });

  test("with its defaults filled in reads back the same", () => {
    expect(parse(JSON.stringify(parse(CLEAN)))).toEqual(parse(CLEAN));
  });

  test("gives a goal its own budget over the contract's", () => {
    const { goals } = parse(`${CLEAN}    budget: { turns: 2 }\nbudget: { turns: 5, dollars: 3 }\n`);
    expect(goals.backlog.budget).toMatchObject({ turns: 2, dollars: 3, minutes: 45 });
  });

  test("with any value anywhere gives problems with remedies, never a crash", () => {
    const keys = [
      "agent",
      "budget",
      "window",
      "app",
      "acceptance",
      "sandbox",
      "goals",
      "items",
      "verify",
      "pause",
      "scope",
      "batch",
    ];
    fc.assert(
      fc.property(fc.constantFrom(...keys), fc.jsonValue(), (key, value) => {
        const contract = JSON.parse(JSON.stringify(parse(CLEAN)));
        (keys.indexOf(key) < 7 ? contract : contract.goals.backlog)[key] = value;
        for (const problem of problems(JSON.stringify(contract))) expect(problem).toMatch(/^1: .+\. \S/s);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

test.each([
  ["2027-07-02T21:30Z", true],
  ["2027-07-03T04:59Z", true],
  ["2027-07-03T05:00Z", false],
  ["2027-07-03T21:30Z", false],
  ["2027-07-05T02:00Z", false],
])("a weekday window over midnight in London at %s: %s", (time, open) => {
  expect(isOpen({ hours: "22:00-06:00", days: ["mon-fri"], timezone: "Europe/London" }, Date.parse(time))).toBe(open);
});
