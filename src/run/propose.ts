import { checkBase } from "../attempt/base.ts";
import { commitWork } from "../attempt/commit.ts";
import type { Attempting } from "../attempt/start.ts";
import type { Refusal } from "../git/remote.ts";
import type { Withheld } from "../task/evidence.ts";
import { Withdrawn } from "../task/interruption.ts";
import { type Account, LEFT_OUT_PATCH, WORK_PATCH } from "../task/record.ts";
import { branchOf } from "../task/task.ts";
import { clip, short } from "../task/words.ts";
import type { Desk } from "./desk.ts";
import { pushFault } from "./push-fault.ts";

const NO_PATCH = Buffer.alloc(0);

export function refusedBy({ kind, message }: Refusal): Withheld {
  return {
    reason: kind === "secret" ? "secret" : "unpublishable",
    why: `GitHub refused the push: ${clip(message, 600)}`,
  };
}

/** Commits a finished attempt and pushes it, in the same step that records it as the head to judge. */
export async function propose(desk: Desk, from: Attempting, account: Account): Promise<void> {
  const { keeper, workspace, goal, log } = desk.job;
  const { brief } = desk.record;
  const { [WORK_PATCH]: work = NO_PATCH, ...files } = desk.record.files;
  let progress = from;
  let refused: Withheld | undefined;
  for (;;) {
    const { parent, asked } = progress;
    const made = await commitWork(workspace.site.repository, keeper.task, progress, refused ? NO_PATCH : work, (base) =>
      workspace.scope(base, goal, brief.items),
    );
    const withheld = [...account.withheld, ...made.withheld, ...(refused ? [refused] : [])];
    const refusal = await desk.offer({
      task: { progress: { at: "judging", base: made.base, head: made.head } },
      record: {
        ...desk.record,
        feedback: undefined,
        account: { ...account, withheld, commit: made.head, unrevised: asked?.isRevision && made.isEmpty },
        files: { ...files, [LEFT_OUT_PATCH]: refused?.reason === "unpublishable" ? work : made.leftOut },
      },
      branch: { from: asked ? parent : undefined, to: made.head },
    });
    if (!refusal) return;

    if (!refused && (refusal.kind === "secret" || refusal.kind === "rule")) {
      // If an empty commit is taken, it was the change that broke the rule and not the loop.
      refused = refusedBy(refusal);
      continue;
    }
    const { defaultHead, branch } = await keeper.heads();
    if (refusal.kind === "moved" && asked && branch?.head !== parent) {
      if (!branch) throw new Withdrawn();
      log.say(`Someone pushed during the attempt. Carrying the change to their commit, ${short(branch.head)}.`);
      // If they merged the base themselves, merging our older copy of it would undo part of theirs.
      const merge = branch.base === progress.base ? asked.merge : undefined;
      progress = { ...progress, base: branch.base, parent: branch.head, asked: { ...asked, merge } };
    } else if (refusal.kind === "workflows" && defaultHead !== (asked?.merge ?? progress.base)) {
      log.say(
        `GitHub refused the branch because workflows changed on the base. Carrying the change to ${short(defaultHead)}.`,
      );
      progress = asked
        ? { ...progress, asked: { ...asked, merge: defaultHead } }
        : { ...progress, base: defaultHead, parent: defaultHead };
      await checkBase(workspace, defaultHead, goal, brief.items);
    } else throw pushFault(refusal, branchOf(keeper.task));
  }
}
