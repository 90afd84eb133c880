import { emptyAccount } from "../attempt/account.ts";
import { checkBase } from "../attempt/base.ts";
import { type Attempting, startOf } from "../attempt/start.ts";
import { applyPatch } from "../git/commits.ts";
import { patchBetween } from "../git/trees.ts";
import type { BrokenBase } from "../task/fault.ts";
import { WORK_PATCH } from "../task/record.ts";
import { short } from "../task/words.ts";
import type { Desk } from "./desk.ts";
import { settle } from "./settle.ts";

/**
 * Today's contract need not work on the base that a task began from, and no fix to the default branch could reach
 * that commit. So where the default branch works, an attempt moves to it, and a head that cannot move is parked.
 */
export async function leaveOldBase(desk: Desk, fault: BrokenBase): Promise<void> {
  const { keeper, workspace, goal, log } = desk.job;
  const { repository } = workspace.site;
  const { progress } = keeper.task;
  const { defaultHead } = await keeper.heads();
  if (fault.base === defaultHead || progress.at === "settled") throw fault;
  await checkBase(workspace, defaultHead, goal, desk.record.brief.items);
  if (progress.at === "judging")
    return settle(
      desk,
      progress,
      "the contract no longer works on this branch's base; merge the default branch into it",
    );

  log.say(`The contract no longer works on ${short(fault.base)}. Carrying the work to ${short(defaultHead)}.`);
  const moved: Attempting = progress.asked
    ? { ...progress, asked: { ...progress.asked, merge: defaultHead } }
    : { ...progress, base: defaultHead, parent: defaultHead };
  const { commit } = await startOf(repository, moved);
  const { files, account = emptyAccount() } = desk.record;
  const tree = await applyPatch(repository, commit, files[WORK_PATCH] ?? Buffer.alloc(0));
  // Work that conflicts there ends the attempt, and is shown as a patch.
  const record =
    tree === undefined
      ? { ...desk.record, account: { ...account, ending: account.ending ?? { kind: "done" as const, detail: "" } } }
      : { ...desk.record, files: { ...files, [WORK_PATCH]: await patchBetween(repository, commit, tree) } };
  await desk.save({ task: { progress: moved }, record });
}
