import { SaxesParser } from "saxes";
import { withoutColour } from "./streams.ts";
import { listed } from "./sum.ts";
import { after, isScript, withoutParameters } from "./titles.ts";
import type { Status, Tally } from "./types.ts";

/** `failures` is the text of each failure, those of files that did not load included. */
export type Report = { tally: Tally; failures: string[] };

type Case = { name: string; status: Status; file: boolean; message: string; detail: string };

// biome-ignore lint/suspicious/noControlCharactersInRegex: runners copy them from a test's output, and XML forbids them
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:27|x1b);/gi;

/** Undefined for anything but a whole report. Cases are counted one by one, since nested suites repeat their totals. */
export function readJunit(xml: string): Report | undefined {
  const cases = parse(withoutColour(xml).replace(CONTROL, "").trimStart());
  if (!cases) return undefined;
  const tests = cases.filter(({ file }) => !file).map(({ name, status }) => ({ name: leaf(name), status }));
  const failures = cases.filter(({ status }) => status === "failed").map((test) => test.detail.trim() || test.message);
  return { tally: listed("JUnit XML", tests), failures };
}

function parse(xml: string): Case[] | undefined {
  const parser = new SaxesParser();
  const cases: Case[] = [];
  const path: string[] = [];
  let root: string | undefined;
  parser.on("opentag", ({ name: tag, attributes: { name = "", message = "", type = "" } }) => {
    const test = path.at(-1) === "testcase" ? cases.at(-1) : undefined;
    root ??= tag;
    path.push(tag);
    if (tag === "testcase") cases.push({ name, status: "passed", file: isScript(name), message: "", detail: "" });
    if (test && tag === "skipped") test.status = "skipped";
    // node:test gives a todo that fails both elements.
    if (!test || !isFailure(tag) || test.status === "skipped") return;
    test.status = "failed";
    test.message = type ? `${type}: ${message}` : message;
    test.file ||= message === "collection failure";
  });
  const collect = (text: string): void => {
    const test = cases.at(-1);
    if (test && isFailure(path.at(-1))) test.detail += text;
  };
  parser.on("text", collect);
  parser.on("cdata", collect);
  parser.on("closetag", () => path.pop());
  try {
    parser.write(xml).close();
  } catch {
    return undefined;
  }
  return root === "testsuites" || root === "testsuite" ? cases : undefined;
}

function isFailure(tag: string | undefined): boolean {
  return tag === "failure" || tag === "error";
}

/** Vitest, Go and Rust put the suites in the name; pytest and JUnit put the parameters there. */
function leaf(name: string): string {
  if (/^Test\w*\/\S+$/.test(name)) return after("/")(name);
  if (/^\w+::[\w:]+$/.test(name)) return after("::")(name);
  return name.includes(" > ") ? after(" > ")(name) : withoutParameters(name);
}
