import { join } from "node:path";
import { matcher } from "../contract/globs.ts";
import { BadContract, lineFinder } from "../contract/parse.ts";
import type { Contract } from "../contract/schema.ts";
import { findRoot } from "../git/checkout.ts";
import { readBlockers } from "../task/issue/blockers.ts";
import { readCriteria } from "../task/issue/criteria.ts";
import { visibleText } from "../task/issue/visible.ts";
import { refText } from "../task/snapshot.ts";
import { plural } from "../task/words.ts";
import { trackedFiles } from "./init/tracked.ts";
import { note, print, printJson } from "./local.ts";
import { contractOnDisk, readText } from "./on-disk.ts";

export async function validate(options: { json?: true; issue?: string }): Promise<number> {
  if (options.issue !== undefined) return validateIssue(options.issue, options.json);
  const root = (await findRoot(process.cwd(), process.env)) ?? process.cwd();
  const { contract, path } = await contractOnDisk(root).catch((error) => {
    if (options.json && error instanceof BadContract) printJson({ problems: error.problems });
    throw error;
  });
  (await scopeWarnings(root, path, contract.goals)).forEach(note);
  const names = Object.keys(contract.goals);
  if (options.json) printJson(contract);
  else print(`${path} is valid, with ${plural(names.length, "goal")}: ${names.join(", ")}.`);
  return 0;
}

/** A line for each scope pattern that matches no tracked file. It may be a slip, or name files that are yet to come. */
export async function scopeWarnings(root: string, path: string, goals: Contract["goals"]): Promise<string[]> {
  const tracked = await trackedFiles(root);
  if (tracked === undefined) return [];
  const source = await readText(join(root, path));
  let lineOf: ReturnType<typeof lineFinder> | undefined;
  return Object.entries(goals).flatMap(([name, { scope }]) =>
    scope.flatMap((pattern, at) => {
      if (tracked.some(matcher([pattern.replace(/^!/, "")]))) return [];
      const remedy = /, | \S*[*/]/.test(pattern)
        ? "If it is several patterns, write a list, as in [src/**, test/**]."
        : "Patterns start at the repository's root, and letter case counts.";
      lineOf ??= lineFinder(source);
      const line = lineOf(["goals", name, "scope", at]);
      return [`${path}:${line}: Warning: ${pattern} in goals.${name}.scope matches no tracked file. ${remedy}`];
    }),
  );
}

async function validateIssue(path: string, json: true | undefined): Promise<number> {
  const text = visibleText(await readText(path));
  const criteria = readCriteria(text);
  const blockers = readBlockers(text);
  if (json) {
    printJson({ criteria, blockedBy: blockers.filter((ref) => !ref.repository).map((ref) => ref.number) });
    return 0;
  }
  if (criteria.length === 0)
    print('No acceptance criteria were found. Add a heading "Acceptance criteria" with a list under it.');
  for (const [at, criterion] of criteria.entries()) print(`${at + 1}. ${criterion}`);
  if (blockers.length > 0) print(`Blocked by ${blockers.map(refText).join(", ")}`);
  return 0;
}
