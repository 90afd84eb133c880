import { after, lines } from "./titles.ts";
import type { Sighting } from "./types.ts";

const WORD = "(?:PASSED|XPASS|(?<failed>FAILED|ERROR)|(?<skipped>SKIPPED|XFAIL))";
const leaf = (id: string): string => after("::")(id.split("[")[0] ?? id);
const verbose = lines(new RegExp(`^[^\\s:]+::(?<name>\\S.*?) ${WORD}(?: .*)?$`, "gm"), leaf);
// The short summary, or the progress of xdist's workers.
const recap = lines(new RegExp(`^${WORD} [^\\s:]+::(?<name>\\S+)`, "gm"), leaf);
const workers = lines(new RegExp(`^\\[gw\\d+\\] \\[[ \\d]+%\\] ${WORD} [^\\s:]+::(?<name>\\S+)`, "gm"), leaf);
const uncollected = lines(/^_+ (?<failed>ERROR) collecting (?<name>\S+) _+$/gm);

export function pytest(body: string): Sighting[] {
  const tests = [verbose, workers, recap].map((read) => read(body)).find((found) => found.length > 0) ?? [];
  return [...tests, ...uncollected(body).map((file): Sighting => ({ ...file, kind: "file" }))];
}

const STARTED = /^(?<name>\w+) \([\w.]+\)(?: \.\.\.|$)/;
const RESULT = /(?:^| \.\.\. )(?:(?<passed>ok)|skipped ['"].*|expected failure)$/;
const FAILURE = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?<name>\S+) \((?<place>[\w.]+)\)/;

export function unittest(body: string): Sighting[] {
  const seen: Sighting[] = [];
  // Each failing subtest has a heading of its own.
  const failures = new Map<string, Sighting>();
  let running: string | undefined;
  for (const line of body.split("\n")) {
    // A docstring or a test's own output can come between its name and its result.
    running = STARTED.exec(line)?.groups?.name ?? running;
    const result = RESULT.exec(line);
    if (running && result) seen.push({ name: running, status: result.groups?.passed ? "passed" : "skipped" });
    const { 0: heading = "", groups: { name, place } = {} } = FAILURE.exec(line) ?? {};
    if (result || name) running = undefined;
    if (!name) continue;
    const kind = place?.includes("._FailedTest") ? "file" : undefined;
    failures.set(heading.slice(heading.indexOf(":")), { name, status: "failed", kind });
  }
  return [...seen, ...failures.values()];
}
