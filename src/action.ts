import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFailed, setOutput, summary, warning } from "@actions/core";
import type { Host } from "./run/footprint.ts";
import { beforeRun, lookAhead, run } from "./run/run.ts";
import { badInput, inputOf, readSettings } from "./run/settings.ts";
import { nightLines, nightSummary, planLines, planSummary } from "./run/summary.ts";
import { withoutWorkflowCommands } from "./run/workflow-commands.ts";
import { explain, messageOf } from "./task/fault.ts";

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

/** The log says all that the summary does, so a full disk must not add a second error to the first. */
async function summarise(markdown: string): Promise<void> {
  if (!env.GITHUB_STEP_SUMMARY) return;
  await summary
    .addRaw(markdown, true)
    .write()
    .catch((error) => say(`Warning: The step summary was not written: ${messageOf(error)}`));
}

const MODES: Record<string, () => Promise<void>> = {
  async run(): Promise<void> {
    const host = await beforeRun(env, say, async () => hostOf());
    const night = await withoutWorkflowCommands(env, async () => {
      const finished = await run(host);
      nightLines(finished).forEach(say);
      return finished;
    });
    if (night.result === "fault") setFailed(night.why);
    if (night.result === "interrupted") warning(night.why);
    await summarise(nightSummary(night));
  },

  async plan(): Promise<void> {
    const host = await beforeRun(env, say, async () => hostOf());
    const { plan, ledger } = await beforeRun(env, say, () => lookAhead(host, false));
    await withoutWorkflowCommands(env, async () => planLines(plan).forEach(say));
    // A manual run and a standing fault both lead to a preflight, which needs the toolchains too.
    setOutput("work", plan.steps.length > 0 || host.settings.isManual || ledger.faults.length > 0);
    // Never empty: GitHub refuses an empty matrix, and it takes a run to record and ping an idle night.
    setOutput("workers", JSON.stringify(Array.from({ length: Math.max(1, plan.steps.length) }, (_, at) => at + 1)));
    await summarise(planSummary(plan));
  },

  async watch(): Promise<void> {
    const seen = await (await import("./run/watch.ts")).watch(hostOf());
    if (seen.healthy) say(seen.text);
    else setFailed(seen.text);
    await summarise(seen.summary);
  },
};

async function refuseMode(mode: string): Promise<never> {
  throw badInput("mode", `is "${mode}"`, `Use one of ${Object.keys(MODES).join(", ")}.`);
}

try {
  const mode = inputOf(env, "mode")?.toLowerCase() ?? "run";
  await (Object.hasOwn(MODES, mode) ? MODES[mode]?.() : beforeRun(env, say, () => refuseMode(mode)));
} catch (error) {
  setFailed(explain(error));
  await summarise(nightSummary({ result: "fault", why: explain(error), worked: [], plan: undefined }));
}
