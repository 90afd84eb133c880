import { emptyAccount } from "../attempt/account.ts";
import { attempt } from "../attempt/attempt.ts";
import { BrokenBase } from "../task/fault.ts";
import type { Judged, TaskRecord } from "../task/record.ts";
import type { Spent } from "../task/task.ts";
import { Desk, type Job } from "./desk.ts";
import { leaveOldBase } from "./old-base.ts";
import { propose, refusedBy } from "./propose.ts";
import { pushFault } from "./push-fault.ts";
import { settle } from "./settle.ts";

const MOST_CRASHES = 3;

/** Takes a task from wherever it stands to a verdict, saving each step before the next begins. */
export async function advance(job: Job, record: TaskRecord): Promise<Judged> {
  const desk = new Desk(job, record);
  while (job.keeper.task.progress.at !== "settled") {
    await step(desk).catch((error) =>
      error instanceof BrokenBase ? leaveOldBase(desk, error) : Promise.reject(error),
    );
  }
  return desk.record as Judged;
}

async function step(desk: Desk): Promise<void> {
  const { job, record } = desk;
  const { keeper } = job;
  const { progress, spent, crashes } = keeper.task;
  const crashed = crashes >= MOST_CRASHES;
  if (progress.at === "judging")
    return settle(desk, progress, crashed ? "this task keeps crashing its run" : undefined);
  if (progress.at === "settled") return;
  if (record.account?.ending) return propose(desk, progress, record.account);
  if (crashed) {
    const detail = `${MOST_CRASHES} runs died while working on this task. The machine may have run out of memory or disk.`;
    return propose(desk, progress, { ...(record.account ?? emptyAccount()), ending: { kind: "agent-failed", detail } });
  }
  return attempt({
    ...job,
    progress,
    spent,
    record,
    neighbours: keeper.neighbours,
    reserve: (dollars) => keeper.reserve(dollars),
    isWanted: () => keeper.isWanted(),
    save: (checkpoint, sofar) => saveCheckpoint(desk, checkpoint, sofar),
  });
}

async function saveCheckpoint(desk: Desk, record: TaskRecord, spent: Spent): Promise<void> {
  const refusal = await desk.offer({ record, task: { spent } });
  if (!refusal) return;
  if (refusal.kind !== "secret" || !record.account) throw pushFault(refusal, "the task's checkpoint");
  // GitHub's scan knows credentials that ours does not, and does not say which of our files it found one in.
  const account = { ...record.account, summaries: [], flagged: [], withheld: [refusedBy(refusal)] };
  await desk.save({ record: { ...record, account, files: desk.record.files }, task: { spent } });
}
