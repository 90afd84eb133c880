import { checkBase } from "../attempt/base.ts";
import { explain, Fault } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { spellings } from "../task/spellings.ts";
import { branchFault } from "../task/task.ts";
import { plural } from "../task/words.ts";
import { listItems } from "../workspace/items.ts";
import { changeLedger } from "./change-ledger.ts";
import { proveKeys } from "./key.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import type { Workshop } from "./workshop.ts";

/** Tries all that a task will need, at no cost in model use, and reports every problem together. */
export async function preflight(
  loop: Loop,
  workshop: Workshop,
  { contract, snapshot, catchUp }: Observation,
): Promise<{ isKeyProved: boolean }> {
  const base = snapshot.defaultBranch.head;
  const log = workshop.beginLog("preflight");
  log.say("Checking permissions, branch rules, the key, the sandbox, setup and verify.");
  for (const [name, value] of Object.entries(loop.settings.setupSecrets)) {
    if (spellings(value).length === 0)
      log.say(`Warning: ${name} in setup-secrets is too short to tell from other text, so it is not hidden.`);
  }

  async function publishing(): Promise<void> {
    const { faults, warnings } = await loop.github.obstacles(snapshot.defaultBranch);
    for (const warning of warnings) log.say(`Warning: ${warning}`);
    if (snapshot.branchInTheWay) faults.push(branchFault());
    if (faults.length > 0) throw new AggregateError(faults);
  }

  const opening = Promise.all([workshop.workspace(contract), loop.remote.fetchCommits([base])]).then(
    ([workspace]) => workspace,
  );
  const goals = Object.entries(contract.goals).map(async ([name, goal]) => {
    const workspace = await opening;
    await workspace.prepare(base);
    await (goal.issues === undefined
      ? listItems(() => opening, base, name, goal)
      : checkBase(workspace, base, goal, []));
  });
  const key = proveKeys(contract, loop.settings, (line) => log.say(line));
  const results = await Promise.allSettled([changeLedger(loop.store, catchUp), publishing(), key, ...goals]);
  const errors = results.flatMap(errorsOf);
  const problems = [...new Set(errors.map(explain))];
  for (const problem of problems) log.detail(problem);
  if (problems.length === 0) log.say("All is in order.");
  await log.flush();
  const interruption = errors.find((error) => error instanceof Interruption);
  if (interruption || problems.length === 1) throw interruption ?? errors[0];
  if (problems.length > 1) {
    const listed = problems.map((problem, at) => `${at + 1}. ${problem}`).join("\n\n");
    throw new Fault(`${plural(problems.length, "problem")} must be mended before any work can start.\n\n${listed}\n`, {
      remedy: "Nothing was spent. Mend them, then run again.",
    });
  }
  return { isKeyProved: await key };
}

function errorsOf(result: PromiseSettledResult<unknown>): unknown[] {
  if (result.status === "fulfilled") return [];
  return result.reason instanceof AggregateError ? result.reason.errors : [result.reason];
}
