import { causes } from "./causes.ts";
import { goEndings } from "./go.ts";
import { type Report, readJunit } from "./junit.ts";
import { streams } from "./streams.ts";
import { sum, total } from "./sum.ts";
import { summaryEndings } from "./summary.ts";
import { tapEndings } from "./tap.ts";
import type { Tally } from "./types.ts";

export type { Status, Tally, Test } from "./types.ts";

// node:test fails a parent along with its subtest, and Vitest prints equal errors once.
const SHARE_ERRORS = new Set(["node:test", "Vitest"]);

/**
 * The tests that one command ran, from its merged output and the JUnit XML files it wrote. A run that was cut off
 * before its summary adds nothing, so the result is undefined unless some run finished.
 */
export function readTally(output: string, junit: string[]): Tally | undefined {
  return tally(streams(output), reports(junit));
}

/** Whether a run that failed did so only because something did not compile, import or exist. */
export function failedToLoad(output: string, junit: string[]): boolean {
  const texts = streams(output);
  const written = reports(junit);
  const found = [...texts, ...streams(written.flatMap(({ failures }) => failures).join("\n"))].flatMap(causes);
  const missing = found.filter((cause) => cause === "missing").length;
  if (found.includes("assertion") || (missing === 0 && !found.includes("build"))) return false;
  const ran = tally(texts, written);
  // Where no test failed, other errors were only logged, or are why a file did not load.
  if (ran?.failed === 0) return true;
  if (found.includes("error")) return false;
  // Each failed test needs a cause of its own, or one may have failed in words that we do not know.
  return !ran || missing >= (ran.runners.every((runner) => SHARE_ERRORS.has(runner)) ? 1 : ran.failed);
}

function reports(junit: string[]): Report[] {
  return [...new Set(junit)].flatMap((xml) => readJunit(xml) ?? []);
}

/** The console and the reports may describe the same run, so they are never added: the fuller one is taken. */
function tally(texts: string[], reports: Report[]): Tally | undefined {
  const printed = sum(texts.flatMap(runs));
  const written = sum(reports.map((report) => report.tally));
  if (!printed || !written) return printed ?? written;
  if (total(written) > total(printed)) return written;
  const same = printed.passed === written.passed && printed.failed === written.failed;
  if (!same || printed.named) return printed;
  return { ...printed, tests: written.tests, named: total(written) === total(printed) };
}

/** Runners share marks such as "✔", so each reads only the text that leads up to its own ending. */
function runs(text: string): Tally[] {
  const endings = [summaryEndings, tapEndings, goEndings].flatMap((find) => find(text));
  let from = 0;
  return endings
    .sort((a, b) => a.start - b.start)
    .flatMap(({ start, end, read }) => {
      const body = text.slice(from, start);
      from = Math.max(from, end);
      return read(body) ?? [];
    });
}
