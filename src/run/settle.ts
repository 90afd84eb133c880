import { accept } from "../judge/acceptance/accept.ts";
import { decide } from "../judge/decide.ts";
import { gather } from "../judge/gather.ts";
import { headlineOf } from "../publish/body.ts";
import { type Acceptance, type Evidence, isUnderWay } from "../task/evidence.ts";
import type { Judged, TaskRecord } from "../task/record.ts";
import { type Progress, plus, type Task } from "../task/task.ts";
import { clip, short } from "../task/words.ts";
import type { Desk } from "./desk.ts";

const MOST_FILES_NOTED = 100;

type Judging = Extract<Progress, { at: "judging" }>;

/** Judges a head: the gate, then acceptance. What is saved is never gathered again, so a crash buys no second verdict. */
export async function settle(desk: Desk, progress: Judging, obstacle: string | undefined): Promise<void> {
  const { keeper, log } = desk.job;
  const isGated = obstacle === undefined && desk.record.judged?.evidence.head === progress.head && !desk.record.stale;
  let record = isGated ? (desk.record as Judged) : await runGate(desk, progress, obstacle);

  const { acceptance } = record.judged.evidence;
  if (isUnderWay(acceptance) && record.judged.verdict.outcome !== "parked") {
    if (!isGated) await desk.save({ record });
    await keeper.show(desk.record as Judged);
    record = await runAcceptance(desk, record, acceptance);
  }

  await desk.save({ record, task: settledFields(keeper.task, progress, record) });
  log.say(`${headlineOf(record.judged.verdict)}.`);
}

function withVerdict({ record, job }: Desk, evidence: Evidence, seconds: number): Judged {
  return { ...record, judged: { evidence, verdict: decide(evidence), seconds, logUrl: job.logUrl } };
}

async function runGate(desk: Desk, { base, head }: Judging, obstacle: string | undefined): Promise<Judged> {
  const { keeper, workspace, goal, log } = desk.job;
  log.say(`Judging ${short(head)}.`);
  const started = performance.now();
  const { flagsAllowed } = keeper;
  const evidence = await gather({ workspace, goal, base, head, record: desk.record, flagsAllowed, obstacle });
  return { ...withVerdict(desk, evidence, (performance.now() - started) / 1000), stale: undefined };
}

/** Saves the evidence and its cost as they arrive, and gives the record with all of it. */
async function runAcceptance(desk: Desk, gated: Judged, begun: Acceptance): Promise<Judged> {
  const { keeper, workspace } = desk.job;
  const { evidence, seconds } = gated.judged;
  const spentBefore = plus(keeper.task.spent, { dollars: begun.dollars }, -1);
  let latest = gated;
  let saved = gated;
  let saving = Promise.resolve();

  // Results can arrive faster than pushes finish, so each save takes whatever is latest by then.
  async function saveLatest(): Promise<void> {
    if (saved === latest) return;
    saved = latest;
    const spent = plus(spentBefore, { dollars: latest.judged.evidence.acceptance?.dollars });
    await desk.save({ record: latest, task: { spent } });
  }

  function onProgress(acceptance: Acceptance, files: TaskRecord["files"]): void {
    latest = { ...withVerdict(desk, { ...evidence, acceptance }, seconds), files };
    saving = saving.then(saveLatest);
    // A failure is thrown when the pass ends, and must not count as unhandled before that.
    saving.catch(() => {});
  }

  try {
    await accept({
      workspace,
      brief: desk.record.brief,
      files: desk.record.files,
      evidence: { ...evidence, acceptance: begun },
      reserve: (dollars) => keeper.reserve(dollars),
      onProgress,
    });
  } finally {
    await saving;
  }
  return latest;
}

/** What the ledger keeps of a verdict. */
function settledFields(task: Task, { base, head }: Judging, { judged }: Judged): Partial<Task> {
  const { outcome, reason } = judged.verdict;
  const { attempt, acceptance, files } = judged.evidence;
  const now = Date.now();
  return {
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
  };
}
