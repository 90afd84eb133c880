import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { matcher } from "../contract/globs.ts";
import { type Goal, usesItem } from "../contract/schema.ts";
import type { Scope } from "../contract/scope.ts";
import { executedFiles } from "../contract/scripts.ts";
import { millis } from "../contract/values.ts";
import { type Entry, listTree, readBlobs } from "../git/trees.ts";
import type { Mount } from "../sandbox/types.ts";
import type { Sha } from "../task/task.ts";
import { short } from "../task/words.ts";
import { type Bench, type BenchOrder, openBench } from "./bench.ts";
import type { Run, Trial } from "./check.ts";
import { footingOn, headLayers } from "./footing.ts";
import { JUNIT, OBJECTS, type Rewrites } from "./inside/protocol.ts";
import { type Order, runJob } from "./job.ts";
import { readJson } from "./outputs.ts";
import { type Prepared, prepare, readSurvey } from "./prepare.ts";
import type { Site } from "./site.ts";
import { Spares } from "./spares.ts";

/** The head, the old tests, and the new tests twice. */
const SPARES = 4;

const JUnit = z.array(z.string());

export type CheckOrder<T> = Order<T> & { mounts?: Mount[] };
export type TrialRun = Run<{ rewrites: Rewrites | undefined; junit: string[] }>;

/** One trial for each command, and for each item where the command mentions `$ITEM`. */
export function trialsOf(goal: Goal, items: readonly string[]): Trial[] {
  return goal.verify.flatMap((verify) =>
    usesItem(verify.run) ? items.map((item) => ({ ...verify, item })) : [verify],
  );
}

function remembered<T>(memory: Map<string, T>, key: string, make: () => T): T {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key) as T;
}

/** Runs commands on commits, each in a clean sandbox, side by side, and never twice for the same tree. */
export class Workspace {
  readonly site: Site;
  readonly #lanes = {
    checks: pLimit(Math.max(2, availableParallelism() >> 1)),
    // A browser check spends most of its time waiting.
    probes: pLimit(Math.min(8, Math.max(6, availableParallelism()))),
    // Services are shared, so checks that use them take turns.
    services: pLimit(1),
  };
  /** What is known of bases, which the next task may share. */
  readonly #memory = new Map<string, Promise<unknown>>();
  /** What is known of one task's commits. */
  readonly #runs = new Map<string, Promise<TrialRun>>();
  readonly #footings = new Map<string, ReturnType<typeof footingOn>>();
  readonly #spares: Spares;

  constructor(site: Site) {
    this.site = site;
    this.#spares = new Spares(site);
  }

  /** The result of the first call with this key. */
  once<T>(key: string, make: () => Promise<T>): Promise<T> {
    return remembered(this.#memory, key, make) as Promise<T>;
  }

  /** Forgets a finished task's commits, and deletes the layers that `setup` made for them. */
  async tidy(): Promise<void> {
    this.#runs.clear();
    this.#footings.clear();
    await Promise.all([this.#spares.clear(), this.site.sandbox.remove(headLayers(this.site))]);
  }

  /** Deletes the layer of a commit on which nothing more will run. Each can be as large as the dependencies. */
  async release(base: Sha, commit: Sha): Promise<void> {
    const key = `${base} ${commit}`;
    const footing = await this.#footings.get(key);
    const [top] = footing && "layer" in footing ? footing.layer : [];
    if (!top?.startsWith(headLayers(this.site))) return;
    this.#footings.delete(key);
    await this.site.sandbox.remove(top);
  }

  prepare(base: Sha): Promise<Prepared> {
    return this.once(`prepared ${base}`, async () => prepare(this.site, base, await this.#tree(base)));
  }

  #tree(base: Sha): Promise<Map<string, Entry>> {
    return this.once(`tree ${base}`, () => listTree(this.site.repository, base));
  }

  async footing(base: Sha, commit: Sha): ReturnType<typeof footingOn> {
    const prepared = await this.prepare(base);
    return remembered(this.#footings, `${base} ${commit}`, () => footingOn(this.site, prepared, commit));
  }

  /** Read from the base, so that no change can widen its own scope. */
  scope(base: Sha, goal: Goal, items: readonly string[]): Promise<Scope> {
    const { contract, repository } = this.site;
    return this.once(JSON.stringify(["scope", base, goal, items]), async () => {
      const tree = await this.#tree(base);
      const read = async (path: string): Promise<string> =>
        tree.get(path)?.mode === "160000" ? "" : String(await readBlobs(repository, [tree.get(path)?.blob ?? ""]));
      const commands = [contract.setup ?? "", ...goal.verify.map((verify) => verify.run)];
      const scripts = await executedFiles(commands, { paths: new Set(tree.keys()), read });
      const isTest = matcher(contract.tests);
      return { patterns: goal.scope, scripts: scripts.filter((path) => !isTest(path) && !items.includes(path)) };
    });
  }

  /** Readies sandboxes for the gate's first checks, if a head is likely to stand on the prepared layer. */
  async expectChecks(base: Sha): Promise<void> {
    const { files, isInstallInput } = await this.prepare(base);
    if (isInstallInput) this.#spares.stock([files], SPARES);
  }

  bench(order: BenchOrder): Promise<Bench> {
    return openBench(this, order);
  }

  /** Runs a job in a clean sandbox that stands on the commit, once there is a lane for it. */
  async execute<T>(
    base: Sha,
    commit: Sha,
    order: CheckOrder<T>,
    lanes: "checks" | "probes" = "checks",
  ): Promise<Run<T>> {
    const { site } = this;
    const { network, ports } = site.contract.sandbox;
    const footing = await this.footing(base, commit);
    if ("failedSetup" in footing) return { ...footing.failedSetup, failedSetup: true, collected: undefined };
    return this.#lanes[ports.length > 0 ? "services" : lanes](async () => {
      site.signal.throwIfAborted();
      const { view, booth } = await this.#spares.take(footing.layer, order.mounts ?? []);
      try {
        return await runJob(site, booth, {
          // With nowhere to go, proxy variables would only upset tests that fake their own HTTP.
          proxy: network.length > 0 ? { hosts: network } : undefined,
          services: true,
          ...order,
          job: { ...order.job, lay: footing.lay },
          inputs: { ...order.inputs, [OBJECTS]: footing.pack },
        });
      } finally {
        void view.discard();
      }
    });
  }

  /** `round` tells apart runs that are repeated on purpose. */
  async run(base: Sha, commit: Sha, trial: Trial, round = 0, timeoutMs = millis(trial.timeout)): Promise<TrialRun> {
    const { repository } = this.site;
    const key = JSON.stringify([base, await repository.treeOf(commit), trial.run, trial.item, trial.timeout, round]);
    const name = `${short(commit)} ${trial.run.split("\n")[0]?.slice(0, 30)}`;
    const survey = commit === base && round === 0;
    const isBase = (await repository.treeOf(commit)) === (await repository.treeOf(base));
    return remembered(isBase ? (this.#memory as Map<string, Promise<TrialRun>>) : this.#runs, key, () =>
      this.execute(base, commit, {
        job: {
          run: { command: trial.run, env: trial.item === undefined ? {} : { ITEM: trial.item } },
          survey,
          junit: true,
        },
        timeoutMs,
        onLine: (line) => this.site.log.detail(`[${name}] ${line}`),
        collect: async (out) => {
          const junit = await readJson(join(out, JUNIT), JUnit, 20_000_000);
          return {
            rewrites: survey ? await readSurvey(out) : undefined,
            junit: junit.kind === "read" ? junit.value : [],
          };
        },
      }),
    );
  }

  /** Every round of a trial. One timeout ends it, since more would only cost time. */
  async runs(base: Sha, commit: Sha, trial: Trial): Promise<TrialRun[]> {
    const runs: TrialRun[] = [];
    while (runs.length < trial.repeat && !runs.at(-1)?.failedSetup && runs.at(-1)?.exit.kind !== "timed-out") {
      runs.push(await this.run(base, commit, trial, runs.length));
    }
    return runs;
  }
}
