import pLimit from "p-limit";
import type { Contract } from "../contract/schema.ts";
import { unheardCommands } from "../plan/commands.ts";
import { type Unknowns, unknownLogins } from "../plan/eligibility.ts";
import type { Facts } from "../plan/facts.ts";
import { type Plan, plan } from "../plan/plan.ts";
import { applyUpdates, reconcile } from "../plan/reconcile.ts";
import { EMPTY_LEDGER, type Ledger, withForfeits } from "../task/ledger.ts";
import { type Actor, refText, type Snapshot } from "../task/snapshot.ts";
import { branchOf } from "../task/task.ts";
import type { Loop } from "./loop.ts";
import { hasDied } from "./process.ts";

export type Observation = {
  contract: Contract;
  snapshot: Snapshot;
  ledger: Ledger;
  plan: Plan;
  /** Brings a ledger up to what was seen on GitHub. It rides on the next swap, and costs no push of its own. */
  catchUp: (ledger: Ledger) => Ledger;
};

function withoutDeadLeases(ledger: Ledger): Ledger {
  const tasks = ledger.tasks.map((task) =>
    task.lease && hasDied(task.lease) ? { ...task, lease: { ...task.lease, until: 0 } } : task,
  );
  return withForfeits({ ...ledger, tasks }, Date.now());
}

/** Reads the ledger and GitHub, and plans. Unless `thorough`, it makes no lookup that could not lead to work. */
export async function observe(loop: Loop, thorough: boolean): Promise<Observation> {
  // The YAML library loads while git fetches.
  const [stored, { contractOf }] = await Promise.all([loop.store.read(), import("./contract.ts")]);
  const { contract, snapshot } = await readGitHub(loop, stored, contractOf);
  const before = withoutDeadLeases(stored ?? EMPTY_LEDGER);
  for (;;) {
    const now = Date.now();
    const catchUp = catchingUp({ contract, snapshot, ledger: before, now }, stored === undefined);
    const ledger = catchUp(before);
    const planned = plan(contract, snapshot, ledger, now);
    const unknowns = thorough ? [...planned.unknowns, ...planned.idleUnknowns] : planned.unknowns;
    if (unknowns.length === 0) return { contract, snapshot, ledger, plan: planned, catchUp };
    await lookUp(loop, snapshot, unknowns);
  }
}

function labelsOf({ goals }: Contract): string[] {
  return [...new Set(Object.values(goals).flatMap((goal) => goal.issues ?? []))];
}

/** Asks for the labels that the ledger remembers, so that a second query is needed only when the contract adds one. */
async function readGitHub(
  { github }: Loop,
  stored: Ledger | undefined,
  contractOf: (snapshot: Snapshot) => Contract,
): Promise<Pick<Facts, "contract" | "snapshot">> {
  const { tasks, labels: remembered } = stored ?? EMPTY_LEDGER;
  const unfinished = tasks.filter((task) => !task.closed);
  const question = {
    issues: unfinished.flatMap((task) => task.issue?.number ?? []),
    pulls: unfinished.flatMap((task) => task.pull ?? []),
    branches: unfinished.filter((task) => task.pull === undefined && task.progress.at !== "attempting").map(branchOf),
    closedPullsToo: stored === undefined,
  };
  const snapshot = await github.observe({ ...question, labels: remembered });
  const contract = contractOf(snapshot);
  const labels = labelsOf(contract);
  if (labels.every((label) => remembered.includes(label))) return { contract, snapshot };
  return { contract, snapshot: { ...(await github.observe({ ...question, labels })), contract: snapshot.contract } };
}

function catchingUp({ contract, snapshot, ledger, now }: Facts, isLedgerMissing: boolean): Observation["catchUp"] {
  const updates = reconcile(contract, snapshot, ledger, now);
  const recovered = isLedgerMissing ? updates.flatMap(({ after }) => (after && !after.closed ? after.id : [])) : [];
  const rebuilt =
    recovered.length > 0 ? { rebuilt: { contract: snapshot.contract?.blob ?? "", tasks: recovered } } : {};
  // Once is enough to learn that someone may not give orders.
  const ignored = unheardCommands(snapshot, ledger).flatMap(({ id, author = "" }) =>
    snapshot.writers.get(author) === false ? id : [],
  );
  return (latest) => ({
    ...applyUpdates(withoutDeadLeases(latest), updates),
    labels: labelsOf(contract),
    heard: [...new Set([...latest.heard, ...ignored])],
    ...rebuilt,
  });
}

/** Adds to the snapshot whether each of these people may write. */
export async function lookUpWriters({ github }: Loop, snapshot: Snapshot, actors: readonly Actor[]): Promise<void> {
  const logins = new Set(unknownLogins(actors, snapshot));
  await pLimit(4).map(logins, async (login) => snapshot.writers.set(login, await github.canWrite(login)));
}

async function lookUp(loop: Loop, snapshot: Snapshot, unknowns: readonly Unknowns[]): Promise<void> {
  const logins = unknowns.flatMap((each) => each.logins);
  const blockers = new Map(unknowns.flatMap((each) => each.blockers).map((ref) => [refText(ref), ref]));
  await lookUpWriters(loop, snapshot, logins);
  if (blockers.size === 0) return;
  for (const [ref, state] of await loop.github.blockerStates([...blockers.values()])) snapshot.blockers.set(ref, state);
}
