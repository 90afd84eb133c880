import type { Criterion, Evidence } from "../../task/evidence.ts";
import { type Brief, CHECKS } from "../../task/record.ts";
import { clip } from "../../task/words.ts";
import { cutShort } from "../../workspace/cut-short.ts";
import { hire } from "../../workspace/hire.ts";
import { describeExit, succeeded } from "../../workspace/job.ts";
import type { Turn } from "../../workspace/turn.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { verifierPrompt } from "./prompt.ts";
import type { Sheet } from "./sheet.ts";
import { type Scripts, verifierPass } from "./verifier.ts";

/** Spend is saved with each script, and at least this often, so that a crash hides little of it. */
const SAVE_SPEND_EVERY_MS = 60_000;

export type Writing = {
  workspace: Workspace;
  brief: Brief;
  evidence: Evidence;
  /** How much of this the day's budget allows. */
  reserve: (dollars: number) => Promise<number>;
};

/** Has the verifier write the missing scripts. A pass that runs out of time earns another by having added one. */
export async function writeScripts(writing: Writing, sheet: Sheet): Promise<void> {
  const written = (): number => sheet.acceptance.criteria.filter(({ script }) => script).length;
  while (written() < sheet.acceptance.criteria.length) {
    const before = written();
    const turn = await writeOnce(writing, sheet);
    if (turn?.exit.kind !== "timed-out" || written() <= before) return;
  }
}

/** One pass, unless the contract allows none or its dollars are spent. */
async function writeOnce({ workspace, brief, evidence, reserve }: Writing, sheet: Sheet): Promise<Turn | undefined> {
  const { site } = workspace;
  const { acceptance: settings, agent, app } = site.contract;
  const { criteria, dollars: spent } = sheet.acceptance;
  if (!settings || spent >= settings.dollars) return undefined;
  const wanted = settings.dollars - spent;
  const [hired, dollars] = await Promise.all([hire(site, settings.agent ?? agent), reserve(wanted)]);
  site.log.say(`Writing the acceptance checks, with ${hired.agent.title}.`);
  const { minutes } = settings;
  let savedAt = performance.now();
  const turn = await verifierPass({
    workspace,
    hired,
    base: evidence.base,
    head: evidence.head,
    prompt: verifierPrompt({ brief, criteria, changed: evidence.files.map(({ path }) => path), app, minutes }),
    minutes,
    dollars,
    scripts: criteria.flatMap((each) => sheet.scriptOf(each) ?? []),
    onScripts: (scripts, live) => {
      const isDue = live > 0 && performance.now() - savedAt > SAVE_SPEND_EVERY_MS;
      if (takeScripts(sheet, scripts, spent + live, isDue)) savedAt = performance.now();
    },
  });
  sheet.update({
    dollars: spent + turn.dollars,
    criteria: sheet.acceptance.criteria.map((each, at) =>
      each.script ? each : { ...each, whyNone: clip(whyNone(turn, at + 1), 1000) },
    ),
  });
  const stop = cutShort(turn, site.signal, dollars < wanted);
  if (stop) throw stop;
  return turn;
}

/**
 * Makes the sheet match the verifier's folder: a script that changed loses its results, and a deleted one goes. Says
 * whether it saved anything.
 */
function takeScripts(sheet: Sheet, scripts: Scripts, dollars: number, saveAnyway: boolean): boolean {
  const before = sheet.acceptance.criteria;
  const criteria = before.map((criterion, at): Criterion => {
    const [name, content] = [...scripts].find(([each]) => Number.parseInt(each, 10) === at + 1) ?? [];
    const known = sheet.scriptOf(criterion);
    if (known?.name === name && String(known?.content) === String(content)) return criterion;
    return { text: criterion.text, script: name && CHECKS + name };
  });
  if (!saveAnyway && criteria.every((criterion, at) => criterion === before[at])) return false;
  sheet.update({ criteria, dollars }, Object.fromEntries([...scripts].map(([name, text]) => [CHECKS + name, text])));
  return true;
}

function whyNone({ report, exit, trouble, error }: Turn, number: number): string {
  const flags = (report.kind === "read" && report.value.flagged) || [];
  const flag = flags.find(({ item }) => Number(/\d+/.exec(item)) === number);
  if (flag) return flag.reason;
  if (trouble?.kind === "budget") return "The verifier used up `acceptance.dollars`.";
  if (exit.kind === "timed-out") return "The verifier used up `acceptance.minutes`.";
  if (report.kind !== "read" && (error || !succeeded(exit)))
    return `The verifier failed: ${error ?? describeExit(exit, 0)}`;
  return "The verifier wrote no script.";
}
