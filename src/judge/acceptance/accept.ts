import type { Acceptance, Criterion, Evidence, Probe } from "../../task/evidence.ts";
import { Fault } from "../../task/fault.ts";
import { proofOf } from "../../task/proof.ts";
import { type Brief, CHECKS, SCREENSHOTS, type TaskRecord } from "../../task/record.ts";
import type { Sha } from "../../task/task.ts";
import { clip } from "../../task/words.ts";
import { cutShort } from "../../workspace/cut-short.ts";
import { hire } from "../../workspace/hire.ts";
import { probe, requireApp, type Script } from "../../workspace/probe.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { browserTestsOf } from "./browser-tests.ts";
import { verifierPrompt } from "./prompt.ts";
import { type Scripts, verifierPass } from "./verifier.ts";

export type AcceptanceOrder = {
  workspace: Workspace;
  brief: Brief;
  evidence: Evidence & { acceptance: Acceptance };
  files: TaskRecord["files"];
  /** How much of this the day's budget allows. */
  reserve: (dollars: number) => Promise<number>;
  /** Told of each script and result as it arrives. */
  onProgress: (acceptance: Acceptance, files: TaskRecord["files"]) => void;
};

/** Has the missing scripts written, then runs those whose results are missing. It can be stopped anywhere. */
export async function accept({
  workspace,
  brief,
  evidence,
  reserve,
  onProgress,
  ...start
}: AcceptanceOrder): Promise<void> {
  const { site } = workspace;
  const { base, head } = evidence;
  let { acceptance } = evidence;
  let { files } = start;
  const startedAt = performance.now() - acceptance.seconds * 1000;

  function update(changes: Partial<Acceptance>): void {
    acceptance = { ...acceptance, ...changes, seconds: (performance.now() - startedAt) / 1000 };
    const named = new Set(
      acceptance.criteria.flatMap((each) => [each.script, each.head?.screenshot, each.base?.screenshot]),
    );
    const kept = Object.entries(files).filter(
      ([path]) => named.has(path) || !(path.startsWith(CHECKS) || path.startsWith(SCREENSHOTS)),
    );
    onProgress(acceptance, Object.fromEntries(kept));
  }

  function scriptOf({ script }: Criterion): Script | undefined {
    return script === undefined ? undefined : { name: script.slice(CHECKS.length), content: files[script] ?? "" };
  }

  function takeScripts(scripts: Scripts, dollars: number): void {
    const criteria = acceptance.criteria.map((criterion, at): Criterion => {
      const [name, content] = [...scripts].find(([each]) => Number.parseInt(each, 10) === at + 1) ?? [];
      if (!content || (criterion.script === CHECKS + name && files[criterion.script]?.equals(content)))
        return criterion;
      files = { ...files, [CHECKS + name]: content };
      return { text: criterion.text, script: CHECKS + name };
    });
    if (criteria.some((criterion, at) => criterion !== acceptance.criteria[at])) update({ criteria, dollars });
  }

  /** One pass of the verifier. Gives whether another should follow. */
  async function write(settings: Exclude<typeof site.contract.acceptance, false>): Promise<boolean> {
    const count = (): number => acceptance.criteria.filter(({ script }) => script).length;
    const [before, spent, wanted] = [count(), acceptance.dollars, settings.dollars - acceptance.dollars];
    if (wanted <= 0 || before === acceptance.criteria.length) return false;
    const [hired, dollars] = await Promise.all([hire(site, settings.agent ?? site.contract.agent), reserve(wanted)]);
    site.log.say(`Writing the acceptance checks, with ${hired.agent.title}.`);
    const { minutes } = settings;
    const turn = await verifierPass({
      workspace,
      hired,
      base,
      head,
      prompt: verifierPrompt({
        brief,
        criteria: acceptance.criteria,
        changed: evidence.files.map(({ path }) => path),
        app: site.contract.app,
        minutes,
      }),
      minutes,
      dollars,
      scripts: new Map(
        acceptance.criteria
          .flatMap((each) => scriptOf(each) ?? [])
          .map(({ name, content }) => [name, Buffer.from(content)]),
      ),
      onScripts: (scripts, live) => takeScripts(scripts, spent + live),
    });
    const flags = (turn.report.kind === "read" && turn.report.value.flagged) || [];
    const whyNone = (at: number): string =>
      clip(
        flags.find(({ item }) => Number(/\d+/.exec(item)) === at + 1)?.reason ??
          (turn.exit.kind === "timed-out" ? "It ran out of time." : (turn.error ?? "")),
        1000,
      );
    update({
      dollars: spent + turn.dollars,
      criteria: acceptance.criteria.map((each, at) => (each.script ? each : { ...each, whyNone: whyNone(at) })),
    });
    const stop = cutShort(turn, site.signal, dollars < wanted);
    if (stop) throw stop;
    return turn.exit.kind === "timed-out" && count() > before;
  }

  async function run(script: Script | undefined, commit: Sha): Promise<Probe> {
    const { probe: result, screenshot } = await probe(workspace, base, commit, script);
    const path = `${SCREENSHOTS}${commit}/${Number.parseInt(script?.name ?? "", 10)}.png`;
    if (screenshot) files = { ...files, [path]: screenshot };
    return { ...result, screenshot: screenshot && path };
  }

  async function fill(
    at: number,
    side: "base" | "head",
    merge: (result: Probe) => Probe = (result) => result,
  ): Promise<void> {
    const result = merge(await run(scriptOf(acceptance.criteria[at] as Criterion), { base, head }[side]));
    // Neither is evidence yet: side by side, an app or a browser can simply be too slow to start.
    if (result.unstarted) unstarted.push([at, side]);
    else set(at, side, result);
  }

  function set(at: number, side: "base" | "head", result: Probe): void {
    update({ criteria: acceptance.criteria.with(at, { ...(acceptance.criteria[at] as Criterion), [side]: result }) });
  }

  async function failApp(appFailure: Probe): Promise<void> {
    await requireApp(workspace, base);
    update({ stage: "finished", appFailure });
  }

  const unstarted: [at: number, side: "base" | "head"][] = [];
  if (acceptance.stage === "writing") {
    const started = site.contract.app && (await run(undefined, head));
    if (started && started.result !== "pass") return failApp(started);
    while (site.contract.acceptance && (await write(site.contract.acceptance)));
    update({ stage: "running" });
  }

  const browserTests = acceptance.browserTests ? undefined : await browserTestsOf(site, evidence);
  await Promise.all([
    ...acceptance.criteria.flatMap((criterion, at) =>
      (["head", "base"] as const).map((side) => criterion.script && !criterion[side] && fill(at, side)),
    ),
    browserTests && run(browserTests, head).then((result) => update({ browserTests: result })),
  ]);
  for (const [at, side] of unstarted.sort(([, a], [, b]) => a.localeCompare(b))) {
    const result = await run(scriptOf(acceptance.criteria[at] as Criterion), { base, head }[side]);
    if (result.unstarted === "app" && side === "head") return failApp(result);
    if (result.unstarted === "browser" && side === "base") {
      throw new Fault(`The browser does not start in the sandbox:\n${result.output}`, {
        remedy: "Install Chrome or Chromium (not as a snap) on the runner, or in sandbox.image if you name one.",
      });
    }
    set(at, side, result);
  }

  // Where a criterion is the only proof, its failure on the base must be more than a one-off.
  for (const [at, { head: withChange, base: without }] of acceptance.criteria.entries()) {
    const proof = proofOf({ ...evidence, acceptance });
    if (
      !evidence.source ||
      (proof && !proof.check.weak) ||
      withChange?.result !== "pass" ||
      without?.result !== "fail" ||
      without.runs > 1
    )
      continue;
    await fill(at, "base", (again) => ({ ...without, runs: 2, passes: again.passes, unstarted: again.unstarted }));
  }
  update({ stage: "finished" });
}
