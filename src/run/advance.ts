import { attempt, emptyAccount } from "../attempt/attempt.ts";
import { checkBase } from "../attempt/base.ts";
import { commitWork } from "../attempt/commit.ts";
import type { Goal } from "../contract/schema.ts";
import type { Refusal } from "../git/remote.ts";
import { decide } from "../judge/decide.ts";
import { gather } from "../judge/gather.ts";
import { headlineOf, type Judged } from "../publish/body.ts";
import { redactAll } from "../secrets/scanner.ts";
import type { Withheld } from "../task/evidence.ts";
import { type Account, LEFT_OUT_PATCH, type TaskRecord, WORK_PATCH } from "../task/record.ts";
import { branchOf, type Progress, type Spent } from "../task/task.ts";
import { clip, short } from "../task/words.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Keeper, Saving } from "./keeper.ts";
import type { TaskLog } from "./log.ts";
import { pushFault } from "./push-fault.ts";

export const MOST_CRASHES = 3;
const NO_PATCH = Buffer.alloc(0);

export type Job = {
  keeper: Keeper;
  workspace: Workspace;
  goal: Goal;
  log: TaskLog;
  logUrl: string | undefined;
  checkpointMs: number;
};

/** Takes a task from wherever it stands to a verdict, saving each step before the next begins. */
export async function advance(job: Job, start: TaskRecord): Promise<Judged> {
  const { keeper, workspace, goal, log } = job;
  const { repository, scanner } = workspace.site;
  let record = start;

  async function offer(saving: Saving & { record: TaskRecord }): Promise<Refusal | undefined> {
    const { files, ...notes } = saving.record;
    const clean = { ...(await redactAll(scanner, notes)), files };
    // Beside the log too, so that the work outlives even a remote that takes nothing.
    for (const name of [WORK_PATCH, LEFT_OUT_PATCH]) if (files[name]?.length) log.attach(name, files[name]);
    const refusal = await keeper.save({ ...saving, record: clean });
    if (!refusal) record = clean;
    return refusal;
  }

  async function save(saving: Saving & { record: TaskRecord }): Promise<void> {
    const refusal = await offer(saving);
    if (refusal) throw pushFault(refusal, "the task's checkpoint");
  }

  async function checkpoint(next: TaskRecord, spent: Spent): Promise<void> {
    const refusal = await offer({ record: next, task: { spent } });
    if (!refusal) return;
    if (refusal.kind !== "secret" || !next.account) throw pushFault(refusal, "the task's checkpoint");
    // GitHub's scan knows credentials that ours does not, and does not say which of our files it found one in.
    const account = { ...next.account, summaries: [], flagged: [], withheld: [refusedBy(refusal)] };
    await save({ record: { ...next, account, files: {} }, task: { spent } });
  }

  async function propose(progress: Extract<Progress, { at: "attempting" }>, account: Account): Promise<void> {
    let { base, parent } = progress;
    let refused: Withheld | undefined;
    const { [WORK_PATCH]: work = NO_PATCH, ...files } = record.files;
    for (;;) {
      const scope =
        work.length > 0 ? await workspace.scope(base, goal, record.brief.items) : { patterns: [], scripts: [] };
      const made = await commitWork(repository, keeper.task, parent, refused ? NO_PATCH : work, scope);
      const withheld = [...account.withheld, ...made.withheld, ...(refused ? [refused] : [])];
      const refusal = await offer({
        task: { progress: { at: "judging", base, head: made.head } },
        record: {
          ...record,
          account: { ...account, withheld, commit: made.head },
          files: { ...files, [LEFT_OUT_PATCH]: refused?.reason === "unpublishable" ? work : made.leftOut },
        },
        branch: { from: parent === base ? undefined : parent, to: made.head },
      });
      if (!refusal) return;
      const latest = refusal.kind === "workflows" ? await keeper.latestBase() : base;
      if (latest !== base) {
        log.say(
          `GitHub refused the branch because workflows changed since ${short(base)}. Carrying the change to ${short(latest)}.`,
        );
        base = parent = latest;
        await checkBase(workspace, base, goal, record.brief.items);
      } else if (!refused && (refusal.kind === "secret" || refusal.kind === "rule")) {
        // If an empty commit is taken, it was the change that broke the rule and not the loop.
        refused = refusedBy(refusal);
      } else throw pushFault(refusal, branchOf(keeper.task));
    }
  }

  for (;;) {
    const { progress, spent, crashes } = keeper.task;
    if (progress.at === "settled") return record as Judged;
    const crashed = crashes >= MOST_CRASHES;
    if (progress.at === "judging") {
      log.say(`Judging ${short(progress.head)}.`);
      const started = performance.now();
      const evidence = await gather({ workspace, goal, base: progress.base, head: progress.head, record, crashed });
      const verdict = decide(evidence);
      const judged = { evidence, verdict, seconds: (performance.now() - started) / 1000, logUrl: job.logUrl };
      const settled: Progress = { ...progress, at: "settled", outcome: verdict.outcome, reason: verdict.reason };
      await save({
        record: { ...record, judged },
        task: { progress: settled, settledAt: Date.now(), published: false, crashes: 0 },
      });
      log.say(`${headlineOf(verdict)}.`);
    } else if (record.account?.ending) {
      await propose(progress, record.account);
    } else if (crashed) {
      const detail = `${MOST_CRASHES} runs died while working on this task. The machine may have run out of memory or disk.`;
      await propose(progress, { ...(record.account ?? emptyAccount("")), ending: { kind: "agent-failed", detail } });
    } else {
      const { allowance } = keeper;
      await attempt({
        ...progress,
        workspace,
        goal,
        record,
        spent,
        allowance,
        checkpointMs: job.checkpointMs,
        logUrl: job.logUrl,
        save: checkpoint,
      });
    }
  }
}

function refusedBy({ kind, message }: Refusal): Withheld {
  return {
    reason: kind === "secret" ? "secret" : "unpublishable",
    why: `GitHub refused the push: ${clip(message, 600)}`,
  };
}
