import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFailed, setOutput, summary, warning } from "@actions/core";
import { nightLines, nightSummary, planLines, planSummary } from "./run/account.ts";
import type { Host } from "./run/loop.ts";
import { lookAhead, run } from "./run/run.ts";
import { badInput, inputOf, readSettings } from "./run/settings.ts";
import { withoutWorkflowCommands } from "./run/workflow-commands.ts";
import { explain } from "./task/fault.ts";

const { env } = process;
const say = (line: string): void => void process.stdout.write(`${line}\n`);

function hostOf(): Host {
  const artifact = `nightloop-logs-${randomUUID().slice(0, 8)}`;
  const logs = join(env.RUNNER_TEMP || tmpdir(), artifact);
  return {
    settings: readSettings(env),
    say,
    // Set before the work begins, so that the upload step finds the log even if this process is killed.
    logFolder: (task: string): string => {
      setOutput("logs", logs);
      setOutput("artifact", artifact);
      return join(logs, task);
    },
  };
}

const MODES: Record<string, (host: Host) => Promise<void>> = {
  async run(host: Host): Promise<void> {
    const night = await withoutWorkflowCommands(env, async () => {
      const finished = await run(host);
      nightLines(finished).forEach(say);
      return finished;
    });
    if (night.result === "fault") setFailed(night.why);
    if (night.result === "interrupted") warning(night.why);
    await summary.addRaw(nightSummary(night), true).write();
  },

  async plan(host: Host): Promise<void> {
    const { plan, ledger } = await lookAhead(host, false);
    await withoutWorkflowCommands(env, async () => planLines(plan).forEach(say));
    // A manual run and a standing fault both lead to a preflight, which needs the toolchains too.
    setOutput("work", plan.steps.length > 0 || host.settings.isManual || ledger.faults.length > 0);
    // Never empty: GitHub refuses an empty matrix, and it takes a run to record and ping an idle night.
    setOutput("workers", JSON.stringify(Array.from({ length: Math.max(1, plan.steps.length) }, (_, at) => at + 1)));
    await summary.addRaw(planSummary(plan), true).write();
  },

  async watch(host: Host): Promise<void> {
    const seen = await (await import("./run/watch.ts")).watch(host);
    if (seen.healthy) say(seen.text);
    else setFailed(seen.text);
    await summary.addRaw(seen.summary, true).write();
  },
};

try {
  const mode = inputOf(env, "mode")?.toLowerCase() ?? "run";
  if (!Object.hasOwn(MODES, mode))
    throw badInput("mode", `is "${mode}"`, `Use one of ${Object.keys(MODES).join(", ")}.`);
  await MODES[mode]?.(hostOf());
} catch (error) {
  setFailed(explain(error));
  if (env.GITHUB_STEP_SUMMARY)
    await summary
      .addRaw(nightSummary({ result: "fault", why: explain(error), worked: [], plan: undefined }), true)
      .write();
}
