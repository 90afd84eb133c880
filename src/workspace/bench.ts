import * as files from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import { type Scope, scopeRule } from "../contract/scope.ts";
import { HOME, type Mount } from "../sandbox/types.ts";
import { messageOf } from "../task/fault.ts";
import type { Sha } from "../task/task.ts";
import { tail } from "../task/words.ts";
import { baselineOf } from "./baseline.ts";
import { type Captured, type Conversation, openParcel, type Parcel, readParcel } from "./capture.ts";
import { overPrepared } from "./footing.ts";
import { BASELINE, OBJECTS, PATCH } from "./inside/protocol.ts";
import { type Booth, describeExit, openBooth, runJob, succeeded } from "./job.ts";
import { type Hired, INSTALLED, runTurn, type Stage, type Turn, type TurnOrder } from "./turn.ts";
import type { Workspace } from "./workspace.ts";

const CAPTURE_TIMEOUT_MS = 4 * 60_000;

const isManifest = kind(files.MANIFESTS);
const isFixture = kind(files.FIXTURES);

export type BenchOrder = {
  base: Sha;
  parent: Sha;
  scope: Scope;
  hired: Hired;
  mounts?: Mount[];
  patch?: Buffer | undefined;
  conversation?: Conversation | undefined;
};

/** Where an agent works: a view that lasts from turn to turn. */
export interface Bench {
  /** The hosts that the agent may reach. */
  readonly hosts: readonly string[];
  turn(order: TurnOrder): Promise<Turn>;
  /** Safe while a turn runs, and after the run was told to stop. After a turn that filled the disk, it is the last act. */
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
  const view = await site.sandbox.view(footing.layer);
  const installed = hired.installed === undefined ? [] : [{ source: hired.installed, target: INSTALLED }];
  const mounts = [...installed, ...(order.mounts ?? [])];
  const conversations = hired.agent.conversations && `${HOME}/${hired.agent.conversations}`;
  const sessionFiles = Object.entries((conversations && order.conversation) || {});
  const patch = order.patch?.length ? order.patch : undefined;
  /** What the view needs before an agent may see it, which the first turn does. */
  let opening: Pick<Stage, "booth" | "job" | "inputs"> | undefined = {
    booth: await openBooth(view, mounts),
    job: {
      lay: footing.lay,
      patch: patch !== undefined,
      files: Object.fromEntries(sessionFiles.map(([path, text]) => [`${conversations}/${path}`, text])),
    },
    inputs: { [OBJECTS]: footing.pack, [PATCH]: patch },
  };

  const paths = [...prepared.tree.keys()];
  const whyNot = scopeRule(scope);
  const mayAddDependencies = paths.some((path) => isManifest(path) && !isFixture(path) && !whyNot(path));
  const hosts = [...site.contract.sandbox.network, ...(mayAddDependencies ? prepared.hosts : [])];
  const rootFiles = [...new Set(paths.map((path) => path.split("/", 1)[0] ?? path))];
  // This view lasts too long for what each job left to wait for its end.
  const clear = ({ folder }: Booth): Promise<void> => site.sandbox.remove(folder);
  let baseline = "";
  let parcel: Parcel | undefined;
  let filledDisk = false;

  async function turn(turnOrder: TurnOrder): Promise<Turn> {
    const { booth, job, inputs } = opening ?? { booth: await openBooth(view, mounts), job: {}, inputs: {} };
    opening = undefined;
    parcel = undefined;
    baseline = JSON.stringify(baselineOf(parent, scope, [prepared.rewrites, ...(turnOrder.rewrites ?? [])]));
    const stage: Stage = {
      booth,
      rootFiles,
      hosts,
      // An agent with no scope is there to look, and nothing that it edits is wanted.
      job: { ...job, capture: scope.patterns.length > 0 ? { conversations } : undefined },
      inputs: { ...inputs, [BASELINE]: baseline },
    };
    const ended = await runTurn(site, stage, hired, turnOrder).finally(() => clear(booth));
    parcel = ended.parcel;
    filledDisk = ended.exit.kind === "over-limit" && ended.exit.limit === "disk";
    return ended;
  }

  async function capture(): Promise<Captured> {
    // A turn that ended by itself has captured its own work, which saves a sandbox.
    if (parcel) return openParcel(site, parent, parcel);
    if (!filledDisk) return captureAnew();
    // The agent may have left no room to capture in, which is its own failure. Saving needs the space back.
    const captured = await captureAnew().catch((error): Captured => ({ kind: "failed", why: messageOf(error) }));
    await view.discard();
    await site.sandbox.settle();
    return captured;
  }

  async function captureAnew(): Promise<Captured> {
    const booth = await openBooth(view);
    const ran = await runJob(site, booth, {
      job: { capture: { conversations } },
      inputs: { [BASELINE]: baseline },
      timeoutMs: CAPTURE_TIMEOUT_MS,
      signal: new AbortController().signal,
      collect: readParcel,
    }).finally(() => clear(booth));
    if (succeeded(ran.exit) && ran.collected) return openParcel(site, parent, ran.collected);
    return { kind: "failed", why: `${describeExit(ran.exit, CAPTURE_TIMEOUT_MS)}: ${tail(ran.output.trim(), 500)}` };
  }

  return { hosts, turn, capture, close: () => view.discard() };
}
