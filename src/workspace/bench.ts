import { join } from "node:path";
import * as z from "zod";
import * as files from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import { type Scope, scopeRule } from "../contract/scope.ts";
import { receivePack } from "../git/packs.ts";
import { HOME } from "../sandbox/types.ts";
import { Withheld } from "../task/evidence.ts";
import { MOST_CHANGE_BYTES } from "../task/limits.ts";
import { Sha } from "../task/task.ts";
import { tail } from "../task/words.ts";
import { BASELINE, CAPTURE, CONVERSATION, OBJECTS, PATCH, type Rewrites } from "./inside/protocol.ts";
import { describeExit, runJob, succeeded } from "./job.ts";
import { readJson, readOutput } from "./outputs.ts";
import { overPrepared } from "./prepare.ts";
import { sift } from "./sift.ts";
import { type Hired, runTurn, type Stage, type Turn, type TurnOrder } from "./turn.ts";
import type { Workspace } from "./workspace.ts";

const CAPTURE_TIMEOUT_MS = 4 * 60_000;
const Capture = z.object({ tree: Sha, withheld: z.array(Withheld) });
/** An agent's session files, by their paths in its conversations folder. */
const Conversation = z.record(z.string().regex(/^(?!.*\.\.)[\w-][\w./:-]*$/), z.string());
export type Conversation = z.infer<typeof Conversation>;

const isManifest = kind(files.MANIFESTS);
const isFixture = kind(files.FIXTURES);

export type Captured =
  /** `work` is `tree` less what is withheld. */
  | { kind: "captured"; tree: Sha; work: Sha; withheld: Withheld[]; conversation: Conversation | undefined }
  | { kind: "failed"; why: string };

export type BenchOrder = {
  base: Sha;
  parent: Sha;
  scope: Scope;
  /** What `verify` did to the base's work tree. */
  rewrites: readonly Rewrites[];
  hired: Hired;
  /** Written before the first turn, by absolute path. */
  files?: Record<string, string>;
  patch?: Buffer | undefined;
  conversation?: Conversation | undefined;
};

/** Where an agent works: a view that lasts from turn to turn. */
export interface Bench {
  /** The hosts that the agent may reach. */
  readonly hosts: readonly string[];
  turn(order: TurnOrder): Promise<Turn>;
  /** Safe while a turn runs, and after the run was told to stop. */
  capture(): Promise<Captured>;
  close(): Promise<void>;
}

export async function openBench(workspace: Workspace, order: BenchOrder): Promise<Bench> {
  const { site } = workspace;
  const { parent, scope, hired } = order;
  const prepared = await workspace.prepare(order.base);
  const ready = await workspace.footing(order.base, parent);
  // A parent that breaks setup is for the agent to mend.
  const footing = "failedSetup" in ready ? await overPrepared(site, prepared, parent) : ready;
  const paths = [...prepared.tree.keys()];
  const whyNot = scopeRule(scope);
  const mayAddDependencies = paths.some((path) => isManifest(path) && !isFixture(path) && !whyNot(path));
  const conversations = hired.agent.conversations && `${HOME}/${hired.agent.conversations}`;
  const sessionFiles = Object.entries((conversations && order.conversation) || {});
  const rewrites = [prepared.rewrites, ...order.rewrites];
  const patch = order.patch?.length ? order.patch : undefined;
  let stage: Stage = {
    view: await site.sandbox.view(footing.layer, { shared: true }),
    baseline: {
      commit: parent,
      scope,
      rewrites: {
        created: rewrites.flatMap((each) => each.created),
        modified: rewrites.flatMap((each) => each.modified),
      },
    },
    rootFiles: [...new Set(paths.map((path) => path.split("/")[0] ?? path))],
    hosts: [...site.contract.sandbox.network, ...(mayAddDependencies ? prepared.hosts : [])],
    opening: {
      lay: footing.lay,
      patch: patch !== undefined,
      files: {
        ...order.files,
        ...Object.fromEntries(sessionFiles.map(([path, text]) => [`${conversations}/${path}`, text])),
      },
    },
    inputs: { [OBJECTS]: footing.pack, [PATCH]: patch },
  };

  async function turn(turnOrder: TurnOrder): Promise<Turn> {
    const current = stage;
    stage = { ...stage, opening: {}, inputs: {} };
    return runTurn(site, current, hired, turnOrder);
  }

  async function capture(): Promise<Captured> {
    const ran = await runJob(site, stage.view, {
      job: { capture: { conversations } },
      inputs: { [BASELINE]: JSON.stringify(stage.baseline) },
      timeoutMs: CAPTURE_TIMEOUT_MS,
      signal: new AbortController().signal,
      collect: (out) =>
        Promise.all([
          readJson(join(out, CAPTURE), Capture, 5_000_000),
          readOutput(join(out, OBJECTS), 2 * MOST_CHANGE_BYTES),
          readJson(join(out, CONVERSATION), Conversation, MOST_CHANGE_BYTES),
        ]),
    });
    const [listing, pack, conversation] = ran.collected;
    if (!succeeded(ran.exit) || listing.kind !== "read" || pack.kind !== "read") {
      return { kind: "failed", why: `${describeExit(ran.exit, CAPTURE_TIMEOUT_MS)}: ${tail(ran.output.trim(), 500)}` };
    }
    const refusal = await receivePack(site.repository, pack.content);
    if (refusal !== undefined) return { kind: "failed", why: `git refused its objects: ${tail(refusal, 500)}` };
    const { tree } = listing.value;
    const { work, withheld } = await sift(site, parent, tree);
    return {
      kind: "captured",
      tree,
      work,
      withheld: [...listing.value.withheld, ...withheld],
      conversation: conversation.kind === "read" ? conversation.value : undefined,
    };
  }

  return { hosts: stage.hosts, turn, capture, close: () => stage.view.discard() };
}
