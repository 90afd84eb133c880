import type { Acceptance, Criterion, Evidence, Probe } from "../../task/evidence.ts";
import { proofOf } from "../../task/proof.ts";
import { SCREENSHOTS, type TaskRecord } from "../../task/record.ts";
import type { Sha } from "../../task/task.ts";
import { type Probed, probe, type Script, startFault } from "../../workspace/probe.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { failedToLoad } from "../runners/read.ts";
import { browserTestsOf } from "./browser-tests.ts";
import { type OnProgress, Sheet } from "./sheet.ts";
import { type Writing, writeScripts } from "./write.ts";

export type AcceptanceOrder = Writing & {
  evidence: { acceptance: Acceptance };
  files: TaskRecord["files"];
  /** Told of each script and result as it arrives. */
  onProgress: OnProgress;
};

/** A result that is still missing. */
type Wanted = { script: Script; commit: Sha; keep: (probed: Probed) => void };

/** Has the missing scripts written, then runs those whose results are missing. It can be stopped anywhere. */
export async function accept(order: AcceptanceOrder): Promise<void> {
  const { workspace, evidence } = order;
  const { base, head } = evidence;
  const sheet = new Sheet(evidence.acceptance, order.files, order.onProgress);
  if (sheet.acceptance.stage === "writing") {
    // No model is paid to check an app that does not start.
    const appFailure = await failureToStart(workspace, base, head);
    if (appFailure) return sheet.update({ stage: "finished", appFailure });
    await writeScripts(order, sheet);
    sheet.update({ stage: "running" });
  }

  const wanted = missingResults(sheet, evidence);
  const script = sheet.acceptance.browserTests ? undefined : await browserTestsOf(workspace.site, evidence);
  if (script) wanted.push({ script, commit: head, keep: (probed) => sheet.update({ browserTests: probed.probe }) });
  const appFailure = await runAll(workspace, base, wanted);
  if (!appFailure) await confirmProof(workspace, sheet, evidence);
  sheet.update({ stage: "finished", appFailure });
}

/** The failure of an app that starts on the base and not on the head. */
async function failureToStart(workspace: Workspace, base: Sha, head: Sha): Promise<Probe | undefined> {
  if (!workspace.site.contract.app) return undefined;
  const { probe: start } = await probe(workspace, base, head);
  if (start.result === "pass") return undefined;
  await requireBase(workspace, base);
  return start;
}

function missingResults(sheet: Sheet, evidence: Evidence): Wanted[] {
  return sheet.acceptance.criteria.flatMap((criterion, at) =>
    (["head", "base"] as const).flatMap((side) => {
      const script = sheet.scriptOf(criterion);
      if (!script || criterion[side]) return [];
      const path = `${SCREENSHOTS}${evidence[side]}/${at + 1}.png`;
      const keep = ({ probe: result, screenshot }: Probed): void => {
        const weak = result.result === "fail" && script.name.endsWith(".sh") && failedToLoad(result.output, []);
        const kept: Probe = { ...result, weak, screenshot: screenshot && path };
        sheet.updateCriterion(at, { [side]: kept }, screenshot && { [path]: screenshot });
      };
      return { script, commit: evidence[side], keep };
    }),
  );
}

/** Gives the failure of an app that starts on the base and not on the head. */
async function runAll(workspace: Workspace, base: Sha, wanted: Wanted[]): Promise<Probe | undefined> {
  const unstarted = await runSideBySide(workspace, base, wanted);
  // Beside others, an app or a browser can simply be too slow to start, so these get the machine to themselves.
  const onHead = unstarted.filter(({ commit }) => commit !== base);
  const onBase = unstarted.filter(({ commit }) => commit === base);
  const appFailure = await rerunOnHead(workspace, base, onHead);
  if (!appFailure) await rerunOnBase(workspace, base, onBase);
  return appFailure;
}

/** Gives back those whose app or browser did not start. */
async function runSideBySide(workspace: Workspace, base: Sha, wanted: Wanted[]): Promise<Wanted[]> {
  const unstarted: Wanted[] = [];
  // All are waited for, so that no result arrives after the caller has stopped saving them.
  const ends = await Promise.allSettled(
    wanted.map(async (each) => {
      const probed = await probe(workspace, base, each.commit, each.script);
      if (probed.probe.unstarted) unstarted.push(each);
      else each.keep(probed);
    }),
  );
  for (const end of ends) if (end.status === "rejected") throw end.reason;
  return unstarted;
}

/** Stops at an app that does not start, and gives that failure. */
async function rerunOnHead(workspace: Workspace, base: Sha, wanted: Wanted[]): Promise<Probe | undefined> {
  for (const { script, commit, keep } of wanted) {
    const probed = await probe(workspace, base, commit, script);
    if (probed.probe.unstarted) await requireBase(workspace, base, script);
    if (probed.probe.unstarted === "app") return probed.probe;
    keep(probed);
  }
  return undefined;
}

/** The change may be what makes the app start, so that failure is kept, and waited for only once. */
async function rerunOnBase(workspace: Workspace, base: Sha, wanted: Wanted[]): Promise<void> {
  let noApp: Probed | undefined;
  for (const { script, keep } of wanted) {
    const probed = noApp ?? (await probe(workspace, base, base, script));
    if (probed.probe.unstarted === "browser") throw startFault(workspace.site, probed.probe);
    if (probed.probe.unstarted) noApp = probed;
    keep(probed);
  }
}

/** Asked afresh before a change is blamed, since a service may have gone down after the base last started. */
async function requireBase(workspace: Workspace, base: Sha, script?: Script): Promise<void> {
  const { probe: result } = await probe(workspace, base, base, script);
  if (script ? result.unstarted : result.result !== "pass") throw startFault(workspace.site, result);
}

/** Where a criterion would be the best proof, its failure on the base must be more than a one-off. */
async function confirmProof(workspace: Workspace, sheet: Sheet, evidence: Evidence): Promise<void> {
  if (!evidence.source) return;
  for (const [at, criterion] of sheet.acceptance.criteria.entries()) {
    const base = unconfirmedFailure(criterion);
    if (!base) continue;
    const best = proofOf({ ...evidence, acceptance: sheet.acceptance });
    const wouldBeBest = !best || (best.check.weak && !base.weak);
    if (!wouldBeBest) continue;
    const { probe: again } = await probe(workspace, evidence.base, evidence.base, sheet.scriptOf(criterion));
    if (!again.unstarted && !again.timedOut)
      sheet.updateCriterion(at, { base: { ...base, runs: 2, passes: again.passes } });
  }
}

/** The result on the base, if it would be proof but for having happened only once. */
function unconfirmedFailure({ head, base }: Criterion): Probe | undefined {
  if (head?.result !== "pass" || base?.result !== "fail") return undefined;
  return base.timedOut || base.unstarted || base.runs > 1 ? undefined : base;
}
