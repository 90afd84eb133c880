import { type Point, points } from "./points.ts";
import { count } from "./sum.ts";
import { isScript } from "./titles.ts";
import type { Ending, Tally, Test } from "./types.ts";

const TOP_LEVEL =
  /^(?:(?<version>TAP version \d+)|1\.\.(?<plan>\d+)(?: #.*)?(?<node>\n# tests \d+\n# suites \d+)?|(?:not )?ok(?: \d+(?: .*)?| - .*)?|(?<close>\}))$/gm;

/** TAP has no summary. A run is complete when it has as many points as its plan, which comes first or last. */
export function tapEndings(text: string): Ending[] {
  const endings: Ending[] = [];
  let planned: number | undefined;
  let seen = 0;
  for (const { 0: line, index, groups: { version, plan, node, close } = {} } of text.matchAll(TOP_LEVEL)) {
    if (plan) planned = Number(plan);
    else if (!version && !close) seen += 1;
    const complete = planned === seen && !version && !node && !/ # time=\S+ \{$/.test(line);
    const end = index + line.length;
    if (complete) endings.push({ start: end, end, read });
    if (complete || version || node || (plan && seen > 0)) [planned, seen] = [undefined, 0];
  }
  return endings;
}

function read(text: string): Tally {
  const body = text.slice(Math.max(0, text.lastIndexOf("\nTAP version ")));
  const all = points(body);
  const hasSubtests = body.includes("\n# Subtest") || all.some(({ depth, timed }) => depth > 0 || timed);
  return hasSubtests ? nested(all) : flat(all, body);
}

/** tape: a comment names the assertions after it, and a skipped test leaves only a comment. */
function flat(all: Point[], body: string): Tally {
  const tests = new Map<object, Test>();
  for (const { heading, status } of all) {
    if (!heading) continue;
    const test = tests.get(heading) ?? { name: heading.title.replace(/^TODO /, ""), status };
    if (status === "failed" || test.status === "skipped") test.status = status;
    tests.set(heading, test);
  }
  const skips = Array.from(body.matchAll(/^# SKIP (.+)$/gm), ([, name = ""]): Test => ({ name, status: "skipped" }));
  return {
    runners: ["TAP"],
    ...count([...all, ...skips]),
    tests: [...tests.values(), ...skips],
    named: all.every(({ heading }) => heading),
    unit: "assertions",
  };
}

/** tap and Vitest: files and suites are points as well. */
function nested(all: Point[]): Tally {
  const inFiles = all.filter(({ depth, name }) => depth > 0 || !isScript(name));
  const tests: Test[] = [];
  // The depths of assertions whose test has not ended yet.
  const waiting: number[] = [];
  for (const { name, status, depth, parent, timed } of inFiles) {
    const owner = parent && (waiting.at(-1) ?? 0) > depth;
    while (owner && (waiting.at(-1) ?? 0) > depth) waiting.pop();
    if (owner || (!parent && (timed || status === "skipped"))) tests.push({ name, status });
    else if (!parent) waiting.push(depth);
  }
  const leaves = inFiles.filter(({ parent }) => !parent);
  return { runners: ["TAP"], ...count(leaves), tests, named: waiting.length === 0, unit: "assertions" };
}
