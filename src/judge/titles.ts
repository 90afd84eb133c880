import { matcher } from "../contract/globs.ts";
import { findInTree } from "../git/trees.ts";
import type { Place } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import type { Site } from "../workspace/site.ts";

/** Where a test of this name is written. Rust keeps tests in its source files too. */
export async function locateTest(
  { repository, contract }: Site,
  commit: Sha,
  name: string,
): Promise<Place | undefined> {
  const isTest = matcher(contract.tests);
  const found = (await findInTree(repository, commit, name)).filter(({ text }) => timesTitled(text, name) > 0);
  const place = found.find(({ path }) => isTest(path)) ?? found.find(({ path }) => path.endsWith(".rs"));
  return place && { path: place.path, line: place.line };
}

/** How often the name stands as a whole string or a function's name, and not as part of a longer one. */
export function timesTitled(text: string, name: string): number {
  const opensTitle = (before = ""): boolean => /(['"`]|(def|fn|func|void) )$/.test(before.slice(-5));
  const closesTitle = (after: string): boolean => /^['"`(]|^\r?(\n|$)/.test(after);
  const parts = text.split(name);
  return parts.slice(1).filter((after, at) => opensTitle(parts[at]) && closesTitle(after)).length;
}
