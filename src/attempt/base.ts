import type { Goal } from "../contract/schema.ts";
import type { Check } from "../task/evidence.ts";
import { BrokenBase } from "../task/fault.ts";
import type { Sha } from "../task/task.ts";
import { short, tail } from "../task/words.ts";
import { checkOf } from "../workspace/check.ts";
import type { Rewrites } from "../workspace/inside/protocol.ts";
import { succeeded } from "../workspace/job.ts";
import { adviceOn, missingCommand } from "../workspace/prepare.ts";
import { requireApp } from "../workspace/probe.ts";
import { trialsOf, type Workspace } from "../workspace/workspace.ts";

/** The commands that fail before any change, and what all of them do to the work tree. */
export type BaseCheck = { failing: string[]; rewrites: Rewrites[] };

/** Runs `verify` on the base. For an `issues` goal it must be green there, or every issue would be parked for it. */
export async function checkBase(
  workspace: Workspace,
  base: Sha,
  goal: Goal,
  items: readonly string[],
): Promise<BaseCheck> {
  const trials = trialsOf(goal, items);
  const checks = await Promise.all(
    trials.map(async (trial) =>
      checkOf(workspace.site, await workspace.runs(base, base, trial), base, trial, "the base"),
    ),
  );
  const failures = checks.filter((check) => check.result !== "pass");
  // A `task` goal may start red, but no change can give the sandbox a command that only the runner has.
  const isOutOfReach = ({ detail, output }: Check): boolean => {
    const missing = detail === "exit 127" ? missingCommand(output) : undefined;
    return missing !== undefined && workspace.site.sandbox.whereIs(missing).kind === "hidden";
  };
  const red = goal.issues === undefined ? failures.find(isOutOfReach) : failures[0];
  if (red) {
    const hosts = { used: [], refused: red.refusedHosts };
    const waiting =
      "If it waits for input or watches files, make it run once and exit; if it is slow, raise its timeout.";
    throw new BrokenBase(
      base,
      `verify fails on the base ${short(base)} before any change (${red.detail}): ${red.command}\n${tail(red.output, 2000)}`.trim(),
      {
        remedy:
          (red.timedOut ? waiting : adviceOn(workspace.site, { output: red.output, hosts })) ??
          "Make it pass on the default branch. If it needs the network there, list the hosts in sandbox.network.",
      },
    );
  }
  if (goal.issues !== undefined && workspace.site.contract.acceptance) await requireApp(workspace, base);
  const runs = await Promise.all(trials.map((trial) => workspace.run(base, base, trial)));
  return {
    failing: failures.map((check) => check.command),
    rewrites: runs.flatMap(({ exit, collected }) =>
      collected?.rewrites ? { ...collected.rewrites, isRed: !succeeded(exit) } : [],
    ),
  };
}
