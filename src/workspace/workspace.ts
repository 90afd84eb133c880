import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { matcher } from "../contract/globs.ts";
import { type Goal, usesItem, type Verify } from "../contract/schema.ts";
import type { Scope } from "../contract/scope.ts";
import { executedFiles } from "../contract/scripts.ts";
import { millis } from "../contract/values.ts";
import { readBlobs } from "../git/trees.ts";
import type { Exit } from "../sandbox/types.ts";
import type { Check } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import { elapsed, short } from "../task/words.ts";
import { excerpt } from "./excerpt.ts";
import { OBJECTS, type Rewrites } from "./inside/protocol.ts";
import { describeExit, runJob, succeeded } from "./job.ts";
import { footingOn, headLayers, type Prepared, prepare, readSurvey, SETUP_TIMEOUT_MS } from "./prepare.ts";
import type { Site } from "./site.ts";

/** One run of one command. */
export type Run = {
  exit: Exit;
  output: string;
  seconds: number;
  hosts: { used: string[]; refused: string[] };
  /** The command never ran: this is how `setup` ended on its commit. */
  failedSetup?: true;
  rewrites?: Rewrites | undefined;
};

export type Trial = Verify & { item?: string | undefined };

/** One trial for each command, and for each item where the command mentions `$ITEM`. */
export function trialsOf(goal: Goal, items: readonly string[]): Trial[] {
  return goal.verify.flatMap((verify) =>
    usesItem(verify.run) ? items.map((item) => ({ ...verify, item })) : [verify],
  );
}

function remember<T>(memory: Map<string, Promise<T>>, key: string, make: () => Promise<T>): Promise<T> {
  const found = memory.get(key) ?? make();
  memory.set(key, found);
  return found;
}

/** Runs commands on commits, each in a clean sandbox, side by side, and never twice for the same tree. */
export class Workspace {
  readonly site: Site;
  readonly #lanes = pLimit(Math.max(2, availableParallelism() >> 1));
  readonly #prepared = new Map<Sha, Promise<Prepared>>();
  readonly #trees = new Map<Sha, Promise<Sha>>();
  readonly #footings = new Map<string, ReturnType<typeof footingOn>>();
  readonly #runs = new Map<string, Promise<Run>>();
  readonly #scopes = new Map<string, Promise<Scope>>();

  constructor(site: Site) {
    this.site = site;
  }

  /** Deletes the layers that `setup` made on heads. */
  async close(): Promise<void> {
    await this.site.sandbox.remove(headLayers(this.site));
  }

  prepare(base: Sha): Promise<Prepared> {
    return remember(this.#prepared, base, () => prepare(this.site, base));
  }

  treeOf(commit: Sha): Promise<Sha> {
    return remember(this.#trees, commit, () => this.site.repository.treeOf(commit));
  }

  async footing(base: Sha, commit: Sha): ReturnType<typeof footingOn> {
    const prepared = await this.prepare(base);
    return remember(this.#footings, `${base} ${await this.treeOf(commit)}`, () =>
      footingOn(this.site, prepared, commit),
    );
  }

  /** Read from the base, so that no change can widen its own scope. */
  scope(base: Sha, goal: Goal, items: readonly string[]): Promise<Scope> {
    const { contract, repository } = this.site;
    return remember(this.#scopes, JSON.stringify([base, goal, items]), async () => {
      const { tree } = await this.prepare(base);
      const read = async (path: string): Promise<string> =>
        tree.get(path)?.mode === "160000" ? "" : String(await readBlobs(repository, [tree.get(path)?.blob ?? ""]));
      const commands = [contract.setup ?? "", ...goal.verify.map((verify) => verify.run)];
      const scripts = await executedFiles(commands, { paths: new Set(tree.keys()), read });
      const isTest = matcher(contract.tests);
      return { patterns: goal.scope, scripts: scripts.filter((path) => !isTest(path) && !items.includes(path)) };
    });
  }

  /** `round` tells apart runs that are repeated on purpose. */
  async run(base: Sha, commit: Sha, trial: Trial, round = 0): Promise<Run> {
    const key = JSON.stringify([base, await this.treeOf(commit), trial.run, trial.item, trial.timeout, round]);
    return remember(this.#runs, key, async () => {
      const footing = await this.footing(base, commit);
      if ("failedSetup" in footing) return { ...footing.failedSetup, failedSetup: true };
      return this.#lanes(async () => {
        const { site } = this;
        site.signal.throwIfAborted();
        const { network } = site.contract.sandbox;
        const name = `${short(commit)} ${trial.run.split("\n")[0]?.slice(0, 30)}`;
        const survey = commit === base && round === 0;
        const view = await site.sandbox.view(footing.layer);
        try {
          const { collected, ...ran } = await runJob(site, view, {
            job: {
              lay: footing.lay,
              run: { command: trial.run, env: trial.item === undefined ? {} : { ITEM: trial.item } },
              survey,
            },
            inputs: { [OBJECTS]: footing.pack },
            // With nowhere to go, proxy variables would only upset tests that fake their own HTTP.
            proxy: network.length > 0 ? { hosts: network } : undefined,
            timeoutMs: millis(trial.timeout),
            onLine: (line) => site.log.detail(`[${name}] ${line}`),
            collect: async (out) => (survey ? readSurvey(out) : undefined),
          });
          return { ...ran, rewrites: collected };
        } finally {
          void view.discard();
        }
      });
    });
  }

  /** Every round of a trial. One timeout ends it, since more would only cost time. */
  async runs(base: Sha, commit: Sha, trial: Trial): Promise<Run[]> {
    const runs: Run[] = [];
    while (runs.length < trial.repeat && !runs.at(-1)?.failedSetup && runs.at(-1)?.exit.kind !== "timed-out") {
      runs.push(await this.run(base, commit, trial, runs.length));
    }
    return runs;
  }

  async check(base: Sha, commit: Sha, trial: Trial): Promise<Check> {
    const runs = await this.runs(base, commit, trial);
    const failed = runs.find((run) => !succeeded(run.exit));
    const telling = (failed ?? runs[0]) as Run;
    const check: Check = {
      command: trial.run,
      item: trial.item,
      sha: commit,
      result: !failed ? "pass" : failed.failedSetup && failed.hosts.refused.length > 0 ? "could-not-check" : "fail",
      detail: telling.failedSetup
        ? `setup failed first: ${describeExit(telling.exit, SETUP_TIMEOUT_MS)}`
        : describeExit(telling.exit, millis(trial.timeout)),
      timedOut: telling.exit.kind === "timed-out",
      runs: runs.length,
      passes: runs.filter((run) => succeeded(run.exit)).length,
      seconds: runs.reduce((sum, run) => sum + run.seconds, 0),
      output: await excerpt(telling.output, this.site.scanner),
      refusedHosts: telling.hosts.refused,
    };
    const item = trial.item === undefined ? "" : ` for ${trial.item}`;
    this.site.log.say(
      `${check.result} on ${short(commit)} (${check.detail}, ${elapsed(check.seconds)}): ${trial.run}${item}`,
    );
    return check;
  }
}
