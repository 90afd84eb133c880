import { expect, it } from "vitest";
import { failedToLoad } from "../../../src/judge/runners/read.ts";
import { FIXTURES, fixture } from "./fixtures.ts";

// Every other case passed, failed on an assertion or on behaviour, or failed both ways.
const ONLY_LOADING = /\/(?:module|jsonmodule|export|call|attribute|name|tsc|unloaded\.xml)$/;

it.each([...FIXTURES])("tells whether %s only failed to load", (name, text) => {
  expect(name.endsWith(".xml") ? failedToLoad("", [text]) : failedToLoad(text, [])).toBe(ONLY_LOADING.test(name));
});

it.each(["mocha/mixed", "rspec/mixed", "cargo/quiet", "pytest/quiet"])("is false once %s fails as well", (name) => {
  expect(failedToLoad(fixture("jest/module") + fixture(name), [])).toBe(false);
});

it("overlooks an error that a passing test logged", () => {
  expect(failedToLoad(`Error: retrying\n${fixture("jest/module")}`, [])).toBe(true);
});

it.each([
  ["(0 , _lib.map)", true],
  ["cart.total", true],
  ["rows.map", false],
])("takes an uncallable %s for a missing export: %s", (callee, expected) => {
  expect(failedToLoad(fixture("mocha/export").replace("mul is", `${callee} is`), [])).toBe(expected);
});
