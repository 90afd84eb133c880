import { expect, test } from "vitest";
import { CONTRACT, project } from "../rig/world.ts";

const CONTRACT_TEXT = `goals:
  one: &goal
    issues: ready
    verify: npm test
    stop: It works.
    pause: { failures: 3 }
    scope:
      - ./src/
      - tests/**
      - "!src/generated"
      - src/**, test/**
`;

test("a scope pattern that matches no tracked file is a warning on stderr, with its line", async () => {
  const { nightloop } = project({}, { [CONTRACT]: `${CONTRACT_TEXT}  two: *goal\n` });
  const { code, stdout, stderr } = await nightloop(["validate", "--json"]);
  expect([code, Object.keys(JSON.parse(stdout).goals)]).toEqual([0, ["one", "two"]]);
  expect(stderr.trimEnd().split("\n")).toEqual(
    ["one", "two"].flatMap((goal) => [
      expect.stringContaining(`${CONTRACT}:9: Warning: tests/** in goals.${goal}.scope matches no tracked file.`),
      expect.stringContaining(":10: Warning: !src/generated"),
      expect.stringMatching(/:11: .*write a list/),
    ]),
  );
});
