import type { Verify } from "../contract/schema.ts";
import { millis } from "../contract/values.ts";
import type { Exit } from "../sandbox/types.ts";
import type { Check } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import { elapsed, short } from "../task/words.ts";
import { excerpt } from "./excerpt.ts";
import { describeExit, succeeded } from "./job.ts";
import { SETUP_TIMEOUT_MS } from "./prepare.ts";
import type { Site } from "./site.ts";

/** One run of one command. */
export type Run<T = unknown> = {
  exit: Exit;
  output: string;
  seconds: number;
  hosts: { used: string[]; refused: string[] };
  /** The command never ran: this is how `setup` ended on its commit. */
  failedSetup?: true;
  collected: T | undefined;
};

export type Trial = Verify & { item?: string | undefined };

const told = new WeakSet<Run>();

/** The run that says most: the first to fail, if one did. */
export function telling<R extends Run>(runs: readonly R[]): R {
  return (runs.find((run) => !succeeded(run.exit)) ?? runs[0]) as R;
}

/** Runs of a trial as evidence. `where` names the commit for the log. */
export async function checkOf(site: Site, runs: readonly Run[], sha: Sha, trial: Trial, where: string): Promise<Check> {
  const { exit, failedSetup, hosts, output } = telling(runs);
  const needsSecrets = failedSetup && Object.keys(site.setupSecrets).length > 0;
  const check: Check = {
    needsSecrets,
    command: trial.run,
    item: trial.item,
    sha,
    result: succeeded(exit)
      ? "pass"
      : needsSecrets || (failedSetup && hosts.refused.length > 0)
        ? "could-not-check"
        : "fail",
    detail: failedSetup
      ? `setup failed first: ${describeExit(exit, SETUP_TIMEOUT_MS)}`
      : describeExit(exit, millis(trial.timeout)),
    timedOut: exit.kind === "timed-out",
    runs: runs.length,
    passes: runs.filter((run) => succeeded(run.exit)).length,
    seconds: runs.reduce((sum, run) => sum + run.seconds, 0),
    // The log has the output of what passed.
    output: succeeded(exit) ? "" : await excerpt(output, site.scanner),
    refusedHosts: hosts.refused,
  };
  const item = trial.item === undefined ? "" : ` for ${trial.item}`;
  // The base's runs serve as evidence many times over, and are told of once.
  if (told.has(runs.at(-1) as Run)) return check;
  told.add(runs.at(-1) as Run);
  site.log.say(
    `${check.result} on ${where} ${short(sha)} (${check.detail}, ${elapsed(check.seconds)}): ${trial.run}${item}`,
  );
  return check;
}
