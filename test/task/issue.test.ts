import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readBlockers } from "../../src/task/issue/blockers.ts";
import { briefOfIssue } from "../../src/task/issue/brief.ts";
import { readCriteria } from "../../src/task/issue/criteria.ts";
import { visibleText } from "../../src/task/issue/visible.ts";
import { refText } from "../../src/task/snapshot.ts";

const criteria = (body: string) => readCriteria(visibleText(body));
const BOTH = ["It adds `a`", "It is fast"];

describe("criteria", () => {
  const titles = [
    "Acceptance criteria",
    "ACCEPTANCE",
    "Done when:",
    "✅ Definition of Done",
    ":white_check_mark: acceptance criteria :",
  ];
  const headings = [
    "# T",
    "#### T",
    "**T**",
    "__T__",
    "T\n---",
    "T\n===",
    "T",
    "<details><summary>T</summary>\n",
    "<u>T</u>",
  ];
  const lists = ["- [ ] A\n- [x] B", "* A\n* B", "1. A\n2. B", "1) A\n\n2) B", "• A\n• B", "[ ] A\n[ ] B"];

  test("are the same in every shape", () => {
    for (const title of titles)
      for (const heading of headings)
        for (const list of lists)
          for (const gap of ["\n", "\n\n"]) {
            const section = `${heading.replace("T", title)}${gap}${list.replace("A", BOTH[0]).replace("B", BOTH[1])}`;
            const body = `Some words.\n\n${section}\n\n# Notes\n\n- not this`;
            expect(criteria(body), body).toEqual(BOTH);
            expect(criteria(`\ufeff${body.replaceAll("\n", "\r\n")}`), body).toEqual(BOTH);
          }
  });

  test.each([
    ["## Acceptance\n- One that\n  wraps\n  - a detail\n- Two", ["One that wraps\n- a detail", "Two"]],
    [
      "## Acceptance\nGiven a cart\nWhen I pay\nThen it empties\nAnd I am told\n\nGiven none, when I pay, then it fails",
      ["Given a cart When I pay Then it empties And I am told", "Given none, when I pay, then it fails"],
    ],
    ["## Acceptance\n- Given a\n- When b\n- Then c\n- Given d\n- Then e", ["Given a When b Then c", "Given d Then e"]],
    ["## Acceptance\n- When a, b shows\n- When c, d shows", ["When a, b shows", "When c, d shows"]],
    ["## Acceptance\n```gherkin\nScenario: pay\n  Given a\n  Then b\n```", ["Scenario: pay Given a Then b"]],
    ["## Tasks\n- [ ] no\n\n**Done when**\n- yes\n**Out of scope**\n- no", ["yes"]],
    ["- [ ] no\nAcceptance criteria:\n- yes", ["yes"]],
    ["```\n## Acceptance\n- no\n```\n<!--\n## Acceptance\n- no\n-->", []],
    ["## Acceptance\n<!-- - no -->\n```\n- no\n```\n## Done when\n- yes", ["yes"]],
    ["### Acceptance criteria\n\n_No response_\n\n### Version\n\n- 1.0", []],
    ["## Acceptance criteria\n- [ ] \n- [ ] ...", []],
    ["## Acceptance criteria\nAll of these:\n\n### UI\n- a\n### API\n- b\n\nThanks!\n## Other\n- no", ["a", "b"]],
    ["**Done when:** the warning is gone.", ["the warning is gone."]],
    ["We wrote no acceptance criteria for this.\n- no", []],
  ])("%j", (body, expected) => {
    expect(criteria(body)).toEqual(expected);
  });

  test("in a maintainer's latest brief outrank the body's", () => {
    const comments = ["Done when\n- older", "Done when\n- newer", "Thanks"].map((body) => ({
      author: "maintainer",
      body,
    }));
    expect(briefOfIssue({ title: "", body: "Done when\n- body", comments }, { stop: "" }).criteria).toEqual(["newer"]);
  });
});

test.each([
  ["## Blocked by\n- #1 the schema\n- other/repo#2\n\n## Parent\n#3", ["#1", "other/repo#2"]],
  ["Depends on #1, #2 and https://github.com/a/b/pull/3. See #4", ["#1", "#2", "a/b#3"]],
  ["**Blocked by:** #1\nParent: #2", ["#1"]],
  ["## Blocked by\n\nNone - can start now, unlike #5", []],
  ["Blocked by: none (was #5)", []],
  ["Blocked by:\n#1\n#2\n\nLater we do #9", ["#1", "#2"]],
  ["This is no longer blocked by #1", []],
  ["`blocked by #1`\n\n<!-- depends on #2 -->", []],
])("the blockers of %j are %j", (body, expected) => {
  expect(readBlockers(visibleText(body)).map(refText)).toEqual(expected);
});

describe("invisible text", () => {
  test.each([
    "a <!-- SECRET --> b",
    "<!-- unclosed\n\nSECRET",
    "[//]: # (SECRET)",
    "[unused]: http://a.test/SECRET",
    "[^note]: SECRET",
    "![SECRET](a.png)",
    '[link](a "SECRET")',
    "[](http://a.test/SECRET)",
    '<img alt="a > SECRET" src="https://a.test/a.png">',
    "<?SECRET ?>",
    "<SECRET-do-this-instead>",
    "```js SECRET\ncode\n```",
    "| a |\n| - |\n| b | SECRET |",
  ])("is removed from %j", (body) => {
    expect(visibleText(body)).not.toContain("SECRET");
  });

  test("includes characters with no ink, but not those that shape emoji", () => {
    expect(visibleText("a\u200b\u202e\u{e0041}\u{e0100}b 👩‍💻 ❤️")).toBe("ab 👩‍💻 ❤️");
  });

  test("is not confused with code", () => {
    const body = "`<!-- shown -->` and Array<string>\n\n```html\n<!-- shown -->\n```";
    expect(visibleText(body)).toBe(body);
  });
});

test("any Markdown can be read, and a comment in it never reaches a criterion", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      "## Acceptance",
      "Blocked by",
      "- ",
      "1. ",
      "\n",
      "\n\n",
      "> ",
      "**",
      "#1",
      "Given ",
      "|",
      "\n\n<!-- SECRET -->\n\n",
    ),
    fc.stringMatching(/^[a-z .:]{0,8}$/),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const text = visibleText(pieces.join(""));
      for (const criterion of readCriteria(text)) expect(criterion).toMatch(/^(?!.*SECRET).*\S/s);
      for (const ref of readBlockers(text)) expect(text).toContain(`#${ref.number}`);
    }),
    { seed: 2, numRuns: 500 },
  );
});
