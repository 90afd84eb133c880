import type { GitHub } from "../github/github.ts";
import type { Answer } from "../plan/answer.ts";
import { issueOf, pullOf } from "../plan/facts.ts";
import type { Step } from "../plan/steps.ts";
import { redactAll } from "../secrets/scanner.ts";
import { type Ledger, withNotes } from "../task/ledger.ts";
import { commentMarker } from "../task/marker.ts";
import type { TaskRecord } from "../task/record.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { isParked, type Progress, type Task } from "../task/task.ts";
import { loadRecord } from "./brief.ts";
import type { Lease } from "./lease.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { pushFault } from "./push-fault.ts";
import { reopened } from "./reopen.ts";
import type { Workshop } from "./workshop.ts";

type Answering = Extract<Step, { kind: "answer" }>;

/** Records, in one swap, that requests were heard and what follows from them. The work itself is a later step. */
export async function recordAnswer(
  loop: Loop,
  workshop: Workshop,
  seen: Observation,
  lease: Lease,
  step: Answering,
): Promise<void> {
  const { task } = lease;
  const { answer } = step;
  let changes: Partial<Task> = {
    heard: [...(task.heard ?? []), ...answer.heard],
    reply: { id: answer.id, text: answer.reply },
  };
  let record: TaskRecord | undefined;
  if (answer.attempt || answer.recheck) {
    const progress = await progressAfter(loop, workshop, seen.snapshot, task, step);
    changes = { ...changes, ...(answer.attempt && freshStart({ ...task, ...changes }, seen.snapshot)), progress };
    const saved = await loadRecord(loop, seen, task, true);
    const { files, ...notes } = await reopened(loop.repository, saved, progress, answer);
    record = { ...(await redactAll(workshop.scanner, notes)), files };
  }
  const refusal = await lease.save({ task: changes, record }, (ledger) => withPause(ledger, task, answer.pause));
  if (refusal) throw pushFault(refusal, "the ledger");
}

/** Where a task stands once a person has sent it back, to the agent or to be judged again. */
async function progressAfter(
  { github, remote }: Loop,
  { scanner }: Workshop,
  { defaultBranch }: Snapshot,
  task: Task,
  { answer: { attempt }, head }: Answering,
): Promise<Progress> {
  const base = (await github.mergeBase(defaultBranch.head, head)) ?? task.progress.base;
  if (!attempt) return { at: "judging", base, head };
  // Blocked work was waiting for something, which is likely on the default branch by now.
  const wantsBase = attempt.merge || isParked(task, "blocked");
  const merge = wantsBase && defaultBranch.head !== base ? defaultBranch.head : undefined;
  const guidance = await scanner.redact(attempt.guidance);
  await remote.fetchCommits([base, head, merge ?? head]);
  const asked = { guidance, isRevision: attempt.isRevision, merge, spentBefore: task.spent };
  return { at: "attempting", base, parent: head, asked };
}

/** A new attempt waits on nothing, and talk from before it is no reply to its being blocked. */
function freshStart(task: Task, snapshot: Snapshot): Partial<Task> {
  const talk = pullOf(task, snapshot)?.comments.filter(({ body }) => !/^\s*\/nightloop/i.test(body)) ?? [];
  return {
    heard: [...new Set([...(task.heard ?? []), ...talk.map(({ id }) => id)])],
    issueHeardAt: issueOf(task, snapshot)?.comments.at(-1)?.at ?? task.issueHeardAt,
    waitingOn: undefined,
    overFlagged: undefined,
    conflicts: undefined,
  };
}

/** Resuming also lifts the pause that follows a rebuilt ledger. */
function withPause(ledger: Ledger, { id, goal }: Task, pause: Answer["pause"]): Ledger {
  if (pause === undefined) return ledger;
  if (pause === false) return { ...withNotes(ledger, goal, { paused: undefined }), rebuilt: undefined };
  return withNotes(ledger, goal, { paused: { by: pause, task: id } });
}

/** Posts the reply that the task owes, unless a run that died had got that far. */
export async function sendReply(github: GitHub, snapshot: Snapshot, task: Task): Promise<void> {
  const { reply, pull } = task;
  if (!reply || pull === undefined) return;
  const marker = commentMarker(reply.id);
  const isPosted = pullOf(task, snapshot)?.comments.some(({ body }) => body.startsWith(marker));
  if (!isPosted) await github.comment(pull, `${marker}\n${reply.text}`);
}
