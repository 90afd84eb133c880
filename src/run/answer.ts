import type { Step } from "../plan/steps.ts";
import { redactAll } from "../secrets/scanner.ts";
import { type Ledger, withNotes } from "../task/ledger.ts";
import { commentMarker } from "../task/marker.ts";
import { isParked, type Progress, type Task } from "../task/task.ts";
import { loadRecord } from "./brief.ts";
import type { Lease } from "./lease.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { pushFault } from "./push-fault.ts";
import { reopened } from "./reopen.ts";
import type { Workshop } from "./workshop.ts";

/** Records, in one swap, that requests were heard and what follows from them. The work itself is a later step. */
export async function recordAnswer(
  loop: Loop,
  workshop: Workshop,
  seen: Observation,
  lease: Lease,
  { answer, head }: Extract<Step, { kind: "answer" }>,
): Promise<void> {
  const { task } = lease;
  const { defaultBranch, pulls, issues } = seen.snapshot;
  const changes: Partial<Task> = {
    heard: [...(task.heard ?? []), ...answer.heard],
    reply: { id: answer.id, text: answer.reply },
  };
  const notes = (ledger: Ledger): Ledger => {
    if (answer.pause === undefined) return ledger;
    const paused = answer.pause === false ? undefined : { by: answer.pause, task: task.id };
    return { ...withNotes(ledger, task.goal, { paused }), rebuilt: paused ? ledger.rebuilt : undefined };
  };
  let record: Awaited<ReturnType<typeof reopened>> | undefined;

  if (answer.attempt || answer.recheck) {
    const base = (await loop.github.mergeBase(defaultBranch.head, head)) ?? task.progress.base;
    let progress: Progress = { at: "judging", base, head };
    if (answer.attempt) {
      const { guidance, isRevision } = answer.attempt;
      // Blocked work was waiting for something, which is likely on the default branch by now.
      const wantsBase = answer.attempt.merge || isParked(task, "blocked");
      const merge = wantsBase && defaultBranch.head !== base ? defaultBranch.head : undefined;
      progress = {
        at: "attempting",
        base,
        parent: head,
        asked: { guidance: await workshop.scanner.redact(guidance), isRevision, merge, spentBefore: task.spent },
      };
      await loop.remote.fetchCommits([base, head, merge ?? head]);
      // Talk from before this attempt is no reply to its being blocked.
      const talk =
        pulls
          .find(({ number }) => number === task.pull)
          ?.comments.filter(({ body }) => !/^\s*\/nightloop/i.test(body)) ?? [];
      changes.heard = [...new Set([...(changes.heard ?? []), ...talk.map(({ id }) => id)])];
      changes.issueHeardAt =
        issues.find(({ number }) => number === task.issue?.number)?.comments.at(-1)?.at ?? task.issueHeardAt;
      Object.assign(changes, { waitingOn: undefined, overFlagged: undefined, conflicts: undefined });
    }
    changes.progress = progress;
    const { files, ...notesOf } = await reopened(
      loop.repository,
      await loadRecord(loop, seen, task, true),
      progress,
      answer,
    );
    record = { ...(await redactAll(workshop.scanner, notesOf)), files };
  }
  const refusal = await lease.save({ task: changes, record }, notes);
  if (refusal) throw pushFault(refusal, "the ledger");
}

/** Posts the reply that the task owes, unless a run that died had got that far. */
export async function sendReply({ github }: Loop, { snapshot }: Observation, { reply, pull }: Task): Promise<void> {
  if (!reply || pull === undefined) return;
  const marker = commentMarker(reply.id);
  const isPosted = snapshot.pulls
    .find(({ number }) => number === pull)
    ?.comments.some(({ body }) => body.startsWith(marker));
  if (!isPosted) await github.comment(pull, `${marker}\n${reply.text}`);
}
