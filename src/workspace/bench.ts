import * as files from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import { type Scope, scopeRule } from "../contract/scope.ts";
import { HOME } from "../sandbox/types.ts";
import type { Sha } from "../task/task.ts";
import { tail } from "../task/words.ts";
import { type Captured, type Conversation, openParcel, type Parcel, readParcel } from "./capture.ts";
import { overPrepared } from "./footing.ts";
import { BASELINE, OBJECTS, PATCH, type Rewrites } from "./inside/protocol.ts";
import { describeExit, runJob, succeeded } from "./job.ts";
import { type Hired, runTurn, type Stage, type Turn, type TurnOrder } from "./turn.ts";
import type { Workspace } from "./workspace.ts";

const CAPTURE_TIMEOUT_MS = 4 * 60_000;

const isManifest = kind(files.MANIFESTS);
const isFixture = kind(files.FIXTURES);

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

/** In scope, only what is certainly a by-product may be left out of the agent's work. */
function notTheAgents({ created, modified, isRed }: Rewrites, whyNot: (path: string) => string | undefined): Rewrites {
  const isOutOfScope = (path: string): boolean => whyNot(path.endsWith("/") ? `${path}file` : path) !== undefined;
  const isItemised = (path: string): boolean =>
    path.endsWith("/") && created.some((other) => other !== path && other.startsWith(path));
  return {
    created: created.filter((path) => isOutOfScope(path) || (path.endsWith("/") ? !isItemised(path) : !isRed)),
    modified: modified.filter(([path]) => isOutOfScope(path) || !isRed),
  };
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
  const rewrites = [prepared.rewrites, ...order.rewrites].map((each) => notTheAgents(each, whyNot));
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
    // An agent with no scope is there to look, and nothing that it edits is wanted.
    capture: scope.patterns.length > 0 ? { conversations } : undefined,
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

  let parcel: Parcel | undefined;

  async function turn(turnOrder: TurnOrder): Promise<Turn> {
    const current = stage;
    stage = { ...stage, opening: {}, inputs: {} };
    parcel = undefined;
    const ended = await runTurn(site, current, hired, turnOrder);
    parcel = ended.parcel;
    return ended;
  }

  async function capture(): Promise<Captured> {
    // A turn that ended by itself has captured its own work, which saves a sandbox.
    if (parcel) return openParcel(site, parent, parcel);
    const ran = await runJob(site, stage.view, {
      job: { capture: { conversations } },
      inputs: { [BASELINE]: JSON.stringify(stage.baseline) },
      timeoutMs: CAPTURE_TIMEOUT_MS,
      signal: new AbortController().signal,
      collect: readParcel,
    });
    if (succeeded(ran.exit) && ran.collected) return openParcel(site, parent, ran.collected);
    return { kind: "failed", why: `${describeExit(ran.exit, CAPTURE_TIMEOUT_MS)}: ${tail(ran.output.trim(), 500)}` };
  }

  return { hosts: stage.hosts, turn, capture, close: () => stage.view.discard() };
}
