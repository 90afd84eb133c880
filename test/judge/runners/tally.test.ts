import { describe, expect, it } from "vitest";
import { readTally } from "../../../src/judge/runners/read.ts";
import { fixture } from "./fixtures.ts";

const NODES = [20, 22, 24].flatMap((version) => [`node-${version}-spec`, `node-${version}-tap`]);
const CART = ["+adds", "+rounds #1 (up)", "-subtracts", "~later", "~someday"];
const GO = ["+TestAdds", "-TestTotals", "+rounds_up", "-subtracts", "~TestLater", "+TestCounts"];
const PYTEST = ["+test_adds", "+test_each", "+test_each", "-test_subtracts", "~test_later", "~test_known"];
const MARKS = { passed: "+", failed: "-", skipped: "~" };

function read(output: string, ...junit: string[]) {
  const tally = readTally(output, junit);
  if (!tally) return undefined;
  return {
    counts: `${tally.passed}/${tally.failed}/${tally.skipped} ${tally.unit}${tally.named ? ", named" : ""}`,
    tests: tally.tests.map(({ name, status }) => MARKS[status] + name).sort(),
  };
}

function reading(counts: string, tests: string[]) {
  return { counts, tests: tests.toSorted() };
}

type Row = [fixture: string, passedFailedSkipped: string, tests: string[]];

describe("one run", () => {
  it.each<Row>([
    ...[...NODES, "jest", "vitest", "mocha"].map((runner): Row => [`${runner}/mixed`, "2/1/2 tests, named", CART]),
    ...NODES.map((node): Row => [`${node}/hollow`, "2/0/0 tests, named", ["+adds", "+counts"]]),
    ...NODES.map((node): Row => [`${node}/module`, "2/0/0 tests, named", ["+adds", "+counts"]]),
    ["node-24-tap/odd", "3/0/2 tests, named", ["+child", "+parent", "+loads index.js", "~reasoned", "~unfinished"]],
    ["node-24-spec/call", "0/2/0 tests, named", ["-multiplies", "-parent"]],
    ["node-20-spec/only", "1/0/1 tests, named", ["+adds", "~counts"]],
    ["node-24-spec/only", "1/0/0 tests, named", ["+adds"]],
    ["jest/quiet", "4/1/2 tests", []],
    ["jest/only", "1/0/1 tests, named", ["+adds", "~counts"]],
    ["jest/colour", "2/0/0 tests, named", ["+adds", "+counts"]],
    ["vitest/quiet", "4/1/2 tests", CART],
    ["vitest/only", "1/0/1 tests", []],
    ["vitest/empty", "0/0/0 tests, named", []],
    ["vitest/tap", "2/1/2 assertions, named", CART],
    ["mocha/dot", "2/1/2 tests", []],
    ["mocha/only", "1/0/0 tests, named", ["+adds"]],
    ["mocha/tap", "2/1/2 assertions", []],
    ["ava/mixed", "2/1/3 tests, named", ["+adds", "+counts", "-subtracts", "~later", "~someday", "~known"]],
    ["tape/mixed", "2/1/2 assertions, named", ["+adds", "-subtracts", "~later", "~someday"]],
    ["tap/mixed", "2/1/2 assertions, named", ["+adds", "-subtracts", "~later", "~someday"]],
    ["tape/empty", "0/0/0 assertions, named", []],
    ["tap/empty", "0/0/0 assertions, named", []],
    ["pytest/mixed", "3/1/3 tests", PYTEST],
    ["pytest/plain", "3/1/3 tests", ["-test_subtracts"]],
    ["pytest/quiet", "3/1/3 tests", ["-test_subtracts"]],
    ["pytest/module", "0/0/0 tests, named", []],
    [
      "unittest/mixed",
      "2/1/2 tests, named",
      ["+test_adds", "+test_prints", "-test_subtracts", "~test_known", "~test_later"],
    ],
    ["unittest/plain", "2/1/2 tests", ["-test_subtracts"]],
    ["unittest/subtests", "1/1/0 tests, named", ["+test_adds", "-test_each"]],
    ["unittest/module", "0/0/0 tests, named", []],
    ["go/mixed", "3/2/1 tests, named", GO],
    ["go/json", "3/2/1 tests, named", GO],
    ["go/plain", "1/1/0 packages", ["-TestTotals", "-subtracts"]],
    ["go/none", "0/0/0 packages, named", []],
    ["go/jsonmodule", "0/0/0 packages, named", []],
    ["cargo/mixed", "2/1/2 tests", ["+adds", "+panics", "-subtracts", "~later"]],
    ["cargo/doc", "1/0/0 tests, named", ["+add"]],
    ["cargo/quiet", "3/1/1 tests", []],
    ["cargo/nextest", "3/1/1 tests", ["+adds", "+panics", "+slow", "-subtracts"]],
    ["rspec/mixed", "1/1/1 tests", []],
    ["minitest/mixed", "1/1/1 tests, named", ["+test_adds", "-test_subtracts", "~test_later"]],
    ["maven/mixed", "1/1/1 tests", []],
  ])("reads %s", (name, counts, tests) => {
    expect(read(fixture(name))).toEqual(reading(counts, tests));
    expect(read(fixture(name).replaceAll("\n", "\r\n"))).toEqual(reading(counts, tests));
    expect(read(fixture(name).replace(/^(?!\{)/gm, "web:test: "))).toEqual(reading(counts, tests));
  });

  it("names no test when chatter looks like one", () => {
    expect(read(`  ✔ connected\n${fixture("mocha/ok")}`)).toEqual(reading("2/0/0 tests", []));
  });

  it.each(["", "All good\n", "ok\n", "ok 7 - chatter\n", "lint took: 3 passed in 0.1s\n"])(
    "finds none in %j",
    (text) => {
      expect(read(text)).toBeUndefined();
    },
  );
});

describe("a run that was cut off", () => {
  it.each(["jest/exit", "mocha/exit", "tape/exit", "pytest/exit", "pytest/quit", "unittest/exit", "go/exit"])(
    "does not read %s",
    (name) => expect(read(fixture(name))).toBeUndefined(),
  );

  it.each(["tap/ok", "vitest/tap", "node-24-tap/mixed", "node-24-spec/mixed"])(
    "does not read the start of %s",
    (name) => {
      expect(read(fixture(name).slice(0, 100))).toBeUndefined();
    },
  );

  it("adds nothing to the runs that finished", () => {
    expect(read(fixture("cargo/exit"))).toEqual(reading("1/0/4 tests", ["+adds"]));
    expect(read(fixture("tape/exit") + fixture("tape/ok"))).toEqual(reading("1/0/0 assertions, named", ["+adds"]));
  });
});

describe("several runs", () => {
  it("adds them up", () => {
    const output = ["node-24-spec", "node-22-spec", "node-20-tap", "jest", "vitest", "mocha"]
      .map((runner) => fixture(`${runner}/mixed`))
      .join("\n> shop@1.0.0 test\n\n");
    expect(read(output)).toEqual(reading("12/6/12 tests, named", Array(6).fill(CART).flat()));
    expect(readTally(output, [])?.runners).toEqual(["node:test", "Jest", "Vitest", "Mocha"]);
  });

  it("gives the coarsest unit", () => {
    expect(read(fixture("mocha/ok") + fixture("go/plain"))?.counts).toBe("3/1/0 packages");
  });

  it.each(["pnpm", "turbo"])("untangles the tasks of %s", (name) => {
    const tests = ["+a one", "+a two", "+b one", "+b two"];
    expect(read(fixture(`wrappers/${name}`))).toEqual(reading("4/0/0 tests, named", tests));
  });
});

describe("JUnit XML", () => {
  it.each(["node-24-spec", "vitest"])("counts a run of %s once", (runner) => {
    const xml = fixture(`${runner}/junit.xml`);
    expect(read("", xml, xml)).toEqual(reading("2/1/2 tests, named", CART));
    expect(read(fixture(`${runner}/junit`), xml)).toEqual(reading("2/1/2 tests, named", CART));
  });

  it("supplies names, and leaves the count of deselected tests to the console", () => {
    expect(read(fixture("pytest/junit"), fixture("pytest/junit.xml"))).toEqual(reading("3/1/3 tests", PYTEST));
  });

  it("adds up different files", () => {
    expect(read("", fixture("pytest/junit.xml"), fixture("vitest/junit.xml"))?.counts).toBe("5/2/4 tests, named");
  });

  it("ignores a file that is cut off or is no report", () => {
    expect(read("", fixture("vitest/junit.xml").replace("</testsuites>", ""), "<project/>", "")).toBeUndefined();
  });
});
