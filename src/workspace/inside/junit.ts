import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { REPO } from "../../sandbox/types.ts";
import { CLOCK_LAG_MS } from "./git.ts";

const LIKELY = /target|build|report|result|junit|out|test|coverage/i;
const DEEPEST = 5;
const MOST_BYTES = 8_000_000;

/** The JUnit files written since a time. It enters only folders that changed or have a telling name, to stay quick. */
export function junitReports(since: number): string[] {
  const reports: string[] = [];
  let room = MOST_BYTES;
  const isNew = (path: string): boolean => lstatSync(path).mtimeMs > since - CLOCK_LAG_MS;
  function search(folder: string, depth: number): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = `${folder}/${entry.name}`;
      try {
        if (entry.isDirectory() && depth < DEEPEST && !/^(node_modules|\.git|\.?venv)$/.test(entry.name)) {
          if (depth === 0 || LIKELY.test(entry.name) || isNew(path)) search(path, depth + 1);
        } else if (
          entry.isFile() &&
          entry.name.endsWith(".xml") &&
          isNew(path) &&
          lstatSync(path).size <= room &&
          !isFixture(path)
        ) {
          const text = readFileSync(path, "utf8");
          room -= text.length;
          if (text.includes("<testsuite")) reports.push(text);
        }
      } catch {
        // What the command made unreadable holds no report for us.
      }
    }
  }
  search(REPO, 0);
  return reports;
}

function isFixture(path: string): boolean {
  return /\/(fixtures?|__fixtures__|testdata)\//.test(path);
}
