import { accept } from "../judge/acceptance/accept.ts";
import { decide } from "../judge/decide.ts";
import { gather } from "../judge/gather.ts";
import { headlineOf } from "../publish/body.ts";
import { type Acceptance, type Evidence, isUnderWay } from "../task/evidence.ts";
import type { Judged, TaskRecord } from "../task/record.ts";
import { type Progress, plus } from "../task/task.ts";
import { clip, short } from "../task/words.ts";
import type { Desk } from "./desk.ts";

const MOST_FILES_NOTED = 100;

/** Judges a head: the gate, then acceptance. What is saved is never gathered again, so a crash buys no second verdict. */
export async function settle(
  desk: Desk,
  { base, head }: Extract<Progress, { at: "judging" }>,
  obstacle: string | undefined,
): Promise<void> {
  const { keeper, workspace, goal, log, logUrl } = desk.job;
  const judging = (evidence: Evidence, seconds: number, files = desk.record.files): Judged => ({
    ...desk.record,
    files,
    judged: { evidence, verdict: decide(evidence), seconds, logUrl },
  });

  let record = desk.record as Judged;
  if (obstacle !== undefined || desk.record.judged?.evidence.head !== head || desk.record.stale) {
    log.say(`Judging ${short(head)}.`);
    const started = performance.now();
    const evidence = await gather({
      workspace,
      goal,
      base,
      head,
      record: desk.record,
      flagsAllowed: keeper.flagsAllowed,
      obstacle,
    });
    record = { ...judging(evidence, (performance.now() - started) / 1000), stale: undefined };
  }

  const { evidence, verdict, seconds } = record.judged;
  if (isUnderWay(evidence.acceptance) && verdict.outcome !== "parked") {
    if (record !== desk.record) await desk.save({ record });
    await keeper.show(desk.record as Judged);
    const spentBefore = plus(keeper.task.spent, { dollars: evidence.acceptance.dollars }, -1);
    let saving = Promise.resolve();
    let saved = record;
    // Results can arrive faster than pushes finish, so each save takes whatever is latest by then.
    const onProgress = (acceptance: Acceptance, files: TaskRecord["files"]): void => {
      record = judging({ ...evidence, acceptance }, seconds, files);
      saving = saving.then(async () => {
        if (saved === record) return;
        saved = record;
        await desk.save({
          record,
          task: { spent: plus(spentBefore, { dollars: record.judged.evidence.acceptance?.dollars }) },
        });
      });
      saving.catch(() => {});
    };
    const { brief, files } = desk.record;
    try {
      await accept({
        workspace,
        brief,
        files,
        evidence: { ...evidence, acceptance: evidence.acceptance },
        reserve: (dollars) => keeper.reserve(dollars),
        onProgress,
      });
    } finally {
      await saving;
    }
  }

  const { outcome, reason } = record.judged.verdict;
  const { attempt, acceptance, files } = record.judged.evidence;
  const { task } = keeper;
  const now = Date.now();
  await desk.save({
    record,
    task: {
      progress: { at: "settled", base, head, outcome, reason },
      settledAt: now,
      reviewableAt: task.reviewableAt ?? now,
      acceptanceSeconds: task.acceptanceSeconds ?? (acceptance?.seconds || undefined),
      flagged:
        attempt && task.batch
          ? attempt.flagged.map(({ item, reason: why }) => ({ item, reason: clip(why, 200) }))
          : task.flagged,
      overFlagged: attempt ? attempt.flagged.length > attempt.flagsAllowed : task.overFlagged,
      files: files.slice(0, MOST_FILES_NOTED).map(({ path }) => path),
      published: false,
      crashes: 0,
    },
  });
  log.say(`${headlineOf(record.judged.verdict)}.`);
}
