import type { Goal } from "../contract/schema.ts";
import type { Refusal } from "../git/remote.ts";
import type { GitHub } from "../github/github.ts";
import { flagsAllowed } from "../plan/batches.ts";
import { pausesOn } from "../plan/commands.ts";
import { isWriter } from "../plan/eligibility.ts";
import { commandedPause } from "../plan/pauses.ts";
import { isWanted } from "../plan/reconcile.ts";
import { type Press, publish } from "../publish/publish.ts";
import { Withdrawn } from "../task/interruption.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Judged } from "../task/record.ts";
import { branchOf, type Task } from "../task/task.ts";
import { clip } from "../task/words.ts";
import type { Heads, Keeper, Saving } from "./keeper.ts";
import type { Lease } from "./lease.ts";
import type { Loop } from "./loop.ts";
import { lookUpWriters, type Observation } from "./observe.ts";

/** Told the ledger whenever a task gets further. */
export type OnProgress = (ledger: Ledger) => Promise<void>;

/** GitHub's API has no compare-and-swap, so a run that stalled makes sure of its lease before each call. */
export function fenced(github: GitHub, lease: Lease): GitHub {
  const calls: [string, (...args: never[]) => unknown][] = Object.entries(github);
  return Object.fromEntries(
    calls.map(([name, call]) => [name, (...args: never[]): unknown => lease.confirm().then(() => call(...args))]),
  ) as GitHub;
}

export function keeperOnGitHub(
  loop: Loop,
  seen: Observation,
  press: Press,
  lease: Lease,
  goal: Goal,
  onProgress: OnProgress,
): Keeper {
  const { github, remote } = loop;
  return {
    get task(): Task {
      return lease.task;
    },
    neighbours: lease.ledger.tasks.flatMap(({ id, closed, pull, files }) =>
      id !== lease.task.id && !closed && pull !== undefined && files?.length ? [{ pull, files }] : [],
    ),
    flagsAllowed: flagsAllowed(lease.ledger, lease.task, goal),
    async save(saving: Saving): Promise<Refusal | undefined> {
      const latest = saving.record?.account?.summaries.at(-1);
      const refusal = await lease.save({ ...saving, task: { ...saving.task, latest: latest && clip(latest, 300) } });
      // The end of an attempt is moments from its PR, and not worth an edit of its own.
      if (!refusal && lease.task.progress.at === "attempting" && !saving.record?.account?.ending)
        await onProgress(lease.ledger);
      return refusal;
    },
    reserve: (dollars) => lease.reserve(seen.contract, dollars),

    // Not knowing is no reason to throw work away. A GitHub that stays down will show at the next save.
    isWanted: () => isStillWanted(loop, seen, lease).catch(() => true),

    async heads(): Promise<Heads> {
      const name = branchOf(lease.task);
      const { defaultBranch, branches } = await github.observe({ branches: [name] });
      const head = branches.get(name) ?? undefined;
      const branch =
        head === undefined
          ? undefined
          : { head, base: (await github.mergeBase(defaultBranch.head, head)) ?? lease.task.progress.base };
      await remote.fetchCommits([defaultBranch.head, ...(branch ? [branch.head, branch.base] : [])]);
      return { defaultHead: defaultBranch.head, branch };
    },

    async show(record: Judged): Promise<void> {
      const pull = await publish(press, lease.task, record);
      if (lease.task.pull === undefined) await lease.save({ task: { pull: pull.number } });
      if (!pull.open) throw new Withdrawn();
    },
  };
}

async function isStillWanted(loop: Loop, { contract, snapshot: earlier }: Observation, lease: Lease): Promise<boolean> {
  const { task } = lease;
  const fresh = await loop.github.observe({
    issues: task.issue ? [task.issue.number] : [],
    pulls: task.pull === undefined ? [] : [task.pull],
  });
  const snapshot = { ...fresh, writers: earlier.writers };
  const pausers = pausesOn(task, { contract, snapshot, ledger: lease.ledger, now: Date.now() }).map(
    ({ author }) => author,
  );
  await lookUpWriters(loop, snapshot, pausers);
  const isPaused = commandedPause(task.goal, lease.ledger) || pausers.some((author) => isWriter(author, snapshot));
  return !isPaused && isWanted(task, contract, snapshot);
}
