import { goalNamed } from "../contract/schema.ts";
import { nextBatch } from "../plan/batches.ts";
import { issueOf } from "../plan/facts.ts";
import type { Step, TaskStep } from "../plan/steps.ts";
import { termsOf } from "../plan/terms.ts";
import { withoutInkless } from "../task/issue/visible.ts";
import { type Ledger, withNotes } from "../task/ledger.ts";
import type { Task } from "../task/task.ts";
import { listItems } from "../workspace/items.ts";
import { changeLedger } from "./change-ledger.ts";
import type { Also } from "./lease.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import type { Workshop } from "./workshop.ts";

export type Claim = {
  /** As the plan saw it, or made it. */
  task: Task;
  isNew: boolean;
  changes: Partial<Task>;
  /** What to reserve for an attempt that is about to run. */
  dollars?: number | undefined;
  also?: Also | undefined;
};

/** What to lease for a step. Nothing, if the step was a goal's next batch and the goal turns out to be complete. */
export async function claimFor(
  loop: Loop,
  workshop: Workshop,
  seen: Observation,
  step: TaskStep,
): Promise<Claim | undefined> {
  const { contract, snapshot } = seen;
  const claim =
    step.kind === "batch"
      ? await claimBatch(loop, workshop, seen, step)
      : { task: step.task, isNew: step.kind === "start" };
  if (!claim) return undefined;
  const { task } = claim;
  const { progress } = task;
  const goal = goalNamed(contract, task.goal);
  const changes: Partial<Task> = claim.isNew
    ? { title: await workshop.scanner.redact(withoutInkless(task.title)) }
    : {};
  if (step.kind === "judge") {
    const base = (await loop.github.mergeBase(snapshot.defaultBranch.head, step.head)) ?? progress.base;
    return { ...claim, changes: { progress: { at: "judging", base, head: step.head }, conflicts: undefined } };
  }
  if (step.kind === "answer" || task.reply || progress.at !== "attempting" || !goal) return { ...claim, changes };
  const issueHeardAt = issueOf(task, snapshot)?.comments.at(-1)?.at;
  const dollars = goal.budget.dollars - task.spent.dollars + (progress.asked?.spentBefore.dollars ?? 0);
  return {
    ...claim,
    dollars,
    changes: { ...changes, terms: termsOf(contract, goal), issueHeardAt: issueHeardAt ?? task.issueHeardAt },
  };
}

async function claimBatch(
  loop: Loop,
  workshop: Workshop,
  seen: Observation,
  { opening }: Extract<Step, { kind: "batch" }>,
): Promise<Omit<Claim, "changes"> | undefined> {
  const { name, goal, notes } = opening;
  const base = seen.snapshot.defaultBranch.head;
  const open = async (): ReturnType<Workshop["workspace"]> => {
    workshop.beginLog(`${name}-items`);
    await loop.remote.fetchCommits([base]);
    return workshop.workspace(seen.contract);
  };
  const batch = nextBatch(opening, await listItems(open, base, name, goal), seen.ledger, base, Date.now());
  const noting = (ledger: Ledger, complete: typeof notes.complete): Ledger =>
    withNotes(ledger, name, { roundAt: notes.roundAt, complete, left: batch?.left ?? 0 });
  if (batch) return { task: batch.task, isNew: true, also: (ledger) => noting(ledger, undefined) };

  await changeLedger(loop.store, (ledger) =>
    noting(seen.catchUp(ledger), { terms: termsOf(seen.contract, goal), at: Date.now() }),
  );
  loop.say(`The goal ${name} is complete.`);
  return undefined;
}
