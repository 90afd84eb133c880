import { readHosting } from "../run/hosting.ts";
import { beforeRun, lookAhead, run } from "../run/run.ts";
import { nightLines, planJson, planLines } from "../run/summary.ts";
import { withoutWorkflowCommands } from "../run/workflow-commands.ts";
import { localHost, note, print, printJson } from "./local.ts";

export async function planCommand(options: { json?: true }): Promise<number> {
  const { plan } = await lookAhead(localHost(note), true);
  if (options.json) printJson(planJson(plan));
  else await withoutWorkflowCommands(process.env, async () => planLines(plan).forEach(print));
  return 0;
}

export async function runCommand(): Promise<number> {
  const host = await beforeRun(process.env, print, async () => {
    // Read ahead of the run, so that a missing variable is bad input and not a fault.
    readHosting(process.env);
    return localHost(print);
  });
  return withoutWorkflowCommands(process.env, async () => {
    const night = await run(host);
    nightLines(night).forEach(print);
    if (night.result !== "fault") return 0;
    await withoutWorkflowCommands(process.env, async () => note(night.why), process.stderr);
    return 3;
  });
}
