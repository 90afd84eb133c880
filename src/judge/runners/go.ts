import { listed } from "./sum.ts";
import { after, lines } from "./titles.ts";
import type { Ending, Tally } from "./types.ts";

const PACKAGE = /^(?:ok {2}|FAIL)\t\S+(?:\t(?:[\d.]+s|\(cached\)).*| \[(?:build|setup) failed\])$/gm;
const results = lines(/^ *--- (?:PASS|(?<failed>FAIL)|(?<skipped>SKIP)): (?<name>\S+) \([\d.]+s\)$/gm, after("/"));

/** Go prints no counts, only a last line for each package. */
export function goEndings(text: string): Ending[] {
  return Array.from(text.matchAll(PACKAGE), ({ 0: line, index }) => ({
    start: index,
    end: index + line.length,
    read: (body) => read(body, line),
  }));
}

function read(body: string, last: string): Tally | undefined {
  const ok = last.startsWith("ok");
  const run = listed("go test", results(body));
  // A test binary that exits early with 0 still gets its "ok", but never prints "PASS".
  if (/^=== RUN /m.test(body)) return ok && !/^PASS$/m.test(body) ? undefined : run;
  if (/ \[(?:no tests to run|\w+ failed)\]$/.test(last)) return { ...listed("go test", []), unit: "packages" };
  return { ...run, passed: ok ? 1 : 0, failed: ok ? 0 : 1, skipped: 0, named: false, unit: "packages" };
}
