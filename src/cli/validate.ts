import { BadContract } from "../contract/parse.ts";
import { findRoot } from "../git/checkout.ts";
import { readBlockers } from "../task/issue/blockers.ts";
import { readCriteria } from "../task/issue/criteria.ts";
import { visibleText } from "../task/issue/visible.ts";
import { refText } from "../task/snapshot.ts";
import { plural } from "../task/words.ts";
import { contractOnDisk, print, printJson, readText } from "./local.ts";

export async function validate(options: { json?: true; issue?: string }): Promise<number> {
  if (options.issue !== undefined) return validateIssue(options.issue, options.json);
  const root = (await findRoot(process.cwd(), process.env)) ?? process.cwd();
  const { contract, path } = await contractOnDisk(root).catch((error) => {
    if (options.json && error instanceof BadContract) printJson({ problems: error.problems });
    throw error;
  });
  const names = Object.keys(contract.goals);
  if (options.json) printJson(contract);
  else print(`${path} is valid, with ${plural(names.length, "goal")}: ${names.join(", ")}.`);
  return 0;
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
