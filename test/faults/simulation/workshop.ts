// The results of agents and checks, without a sandbox. All that reads those results is the product's own.
import { fileURLToPath } from "node:url";
import type { Contract } from "../../../src/contract/schema.ts";
import { listTree } from "../../../src/git/trees.ts";
import type { Loop } from "../../../src/run/loop.ts";
import { openScanner } from "../../../src/secrets/scanner.ts";
import type { Bench, BenchOrder } from "../../../src/workspace/bench.ts";
import type { Order } from "../../../src/workspace/job.ts";
import type { Site } from "../../../src/workspace/site.ts";
import type { Turn, TurnOrder } from "../../../src/workspace/turn.ts";
import { Workspace } from "../../../src/workspace/workspace.ts";
import { type Clock, SECOND } from "./clock.ts";
import type { Git } from "./git.ts";

export const REQUEST_DOLLARS = 0.4;
/** Where every verifier's one script is found. It is written beside the bundle. */
export const SCRIPTS = "scripts";

/** What a file can hold: `broken` fails verify, and `unmet` the criterion. */
export const QUALITIES = ["good", "good", "good", "good", "broken", "unmet"];
const STATUSES = ["done", "done", "done", "done", "done", "continue", "continue", "blocked"] as const;

export type Witness = {
  turn(task: string, prompt: string, isVerifier: boolean): void;
  request(task: string): void;
  passed(check: "verify" | "criterion", commit: string): void;
};
type Setting = { clock: Clock; git: Git; witness: Witness; hear: (what: string) => void; task: () => string };

class Simulated extends Workspace {
  readonly #setting: Setting;

  constructor(site: Site, setting: Setting) {
    super(site);
    this.#setting = setting;
  }

  override async prepare(base: string) {
    return { base, tree: await listTree(this.site.repository, base) } as never;
  }

  override async expectChecks() {}

  override async footing() {
    return { layer: [] };
  }

  override async execute<T>(base: string, commit: string, { job }: Order<T>) {
    const { clock, git, witness } = this.#setting;
    await clock.sleep(clock.random() * 20 * SECOND);
    this.site.signal.throwIfAborted();
    const check = typeof job.run?.command === "string" ? "verify" : "criterion";
    const holds = (word: string) => git.diff(base, commit).some(({ after }) => after && git.read(after).includes(word));
    const passes = check === "verify" ? !holds("broken") : commit !== base && !holds("unmet");
    if (passes) witness.passed(check, commit);
    const exit = { kind: "exited", code: passes ? 0 : 1 } as const;
    return { exit, output: "", seconds: 1, hosts: { used: [], refused: [] }, collected: undefined };
  }

  override async bench({ parent, patch }: BenchOrder): Promise<Bench> {
    const { clock, git, witness, hear, task } = this.#setting;
    const files = git.patched(parent, String(patch ?? ""));

    const turn = async ({ prompt, env, dollars: allowed, signal, onStart }: TurnOrder) => {
      const isVerifier = env?.NIGHTLOOP_CHECKS !== undefined;
      const startedAt = clock.now;
      const isStopped = () => this.site.signal.aborted || signal?.aborted;
      let [requests, left] = [0, isVerifier ? 1 : clock.pick([1, 2, 3, 8])];
      const pace = isVerifier ? 2 : clock.pick([20, 120]);
      const dollars = () => requests * REQUEST_DOLLARS;
      witness.turn(task(), prompt, isVerifier);
      onStart?.({ began: () => true, dollars, session: () => undefined });
      // As the proxy does: a request starts while any of the budget is left.
      for (; left > 0 && dollars() < allowed && !isStopped(); left--) {
        requests++;
        witness.request(task());
        if (left === 1) hear("spend");
        await clock.sleep(clock.random() * pace * SECOND);
        files[`src/${task()}.txt`] = git.blob(`${clock.pick(QUALITIES)} ${clock.now}\n`);
      }
      return {
        exit: left > 0 ? { kind: "aborted" } : { kind: "exited", code: 0 },
        report: left > 0 ? { kind: "absent" } : { kind: "read", value: { status: clock.pick(STATUSES) } },
        trouble: left > 0 && !isStopped() ? { kind: "budget" } : undefined,
        ...{ began: true, dollars: dollars(), requests, seconds: (clock.now - startedAt) / SECOND, refusedHosts: [] },
      } as unknown as Turn;
    };

    async function capture() {
      const tree = git.tree({ ...files });
      return { kind: "captured" as const, tree, work: tree, withheld: [], conversation: undefined };
    }
    return { hosts: [], turn, capture, close: async () => {} };
  }
}

export function simulatedWorkshop({ repository, signal, say }: Loop, setting: Omit<Setting, "task">) {
  const scanner = openScanner(() => []);
  const log = { say, detail() {}, attach() {}, async flush() {} };
  const sandbox = { exchange: async () => fileURLToPath(new URL(SCRIPTS, import.meta.url)), async remove() {} };
  let task = "";
  let workspace: Workspace | undefined;
  return {
    scanner,
    beginLog(name: string) {
      task = name;
      return log;
    },
    async workspace(contract: Contract) {
      const site = { contract, repository, scanner, log, sandbox, signal, model: {}, setupSecrets: {} };
      workspace ??= new Simulated(site as unknown as Site, { ...setting, task: () => task });
      return workspace;
    },
    async close() {},
  };
}
