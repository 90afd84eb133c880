import { Refused } from "../github/client.ts";
import { type Findings, withHealth } from "../health/faults.ts";
import { type Notice, noticesDue } from "../health/notices.ts";
import { litterOf, rollUp } from "../health/roll-up.ts";
import { explain } from "../task/fault.ts";
import type { Ledger, RunRecord } from "../task/ledger.ts";
import { isLeased, recordRefOf } from "../task/task.ts";
import { clip } from "../task/words.ts";
import { changeLedger } from "./change-ledger.ts";
import type { Course } from "./drain.ts";
import type { Loop } from "./loop.ts";
import type { StatusIssue } from "./status.ts";

function totalSpend({ spend }: Ledger): number {
  return Object.values(spend)
    .flatMap((day) => Object.values(day))
    .reduce((sum, amount) => sum + amount, 0);
}

function providerOf({ interruption, first, seen, failed }: Course, ledger: Ledger, now: number): Findings["provider"] {
  const holds = seen?.plan.holds ?? [];
  const holding = interruption?.byProvider
    ? interruption.message
    : holds.find(({ kind }) => kind === "usage-limit")?.why;
  const hasServed = first !== undefined && totalSpend(ledger) > totalSpend(first.ledger);
  // Work that is outside its window, or in another worker's hands, may be waiting on the provider still.
  const isUntried = holds.some(({ kind }) => kind === "window") || ledger.tasks.some((task) => isLeased(task, now));
  const isDrained = seen !== undefined && !interruption && failed.size === 0 && !holding && !isUntried;
  return { cleared: hasServed || isDrained, holding };
}

/** Without an observation, a missing ledger could be one that has yet to be rebuilt, so none may be begun. */
async function mayRecord({ store, github }: Loop, { seen }: Course, status: StatusIssue): Promise<boolean> {
  if (seen || (await store.read())) return true;
  const snapshot = await github.observe({ closedPullsToo: true });
  status.saw(snapshot);
  return snapshot.pulls.length === 0;
}

type Result = Pick<RunRecord, "result" | "why">;

/** While a fault stands, a run that got no work done is recorded as that fault. */
function resultOf({ result, why }: Result, { faults: [fault] }: Ledger): Result {
  if (!fault || result === "worked" || result === "fault") return { result, why: clip(why, 200) };
  return { result: "fault", why: clip(fault.message, 200) };
}

/** Writes what became of a run, in one swap, and gives the ledger with the comments that this run is to post. */
export async function recordRun(
  loop: Loop,
  course: Course,
  status: StatusIssue,
  run: Result,
): Promise<{ ledger: Ledger; notices: Notice[] } | undefined> {
  if (!(await mayRecord(loop, course, status))) return undefined;
  const { seen, succeeded, failed } = course;
  let notices: Notice[] = [];
  const recorded = await changeLedger(loop.store, (stored) => {
    const now = Date.now();
    const current = rollUp(seen?.catchUp(stored) ?? stored, now);
    const ledger = withHealth(current, { succeeded, failed, provider: providerOf(course, current, now) }, now);
    notices = seen && !loop.signal.aborted ? noticesDue({ ...seen.plan, ledger, snapshot: seen.snapshot, now }) : [];
    return {
      ...status.claim(ledger, now),
      runs: [...ledger.runs, { at: loop.startedAt, seconds: (now - loop.startedAt) / 1000, ...resultOf(run, ledger) }],
      told: [...ledger.told, ...notices.map(({ id }) => id)],
      keyProvedAt: succeeded.has("key") ? now : ledger.keyProvedAt,
      preflightAt: succeeded.has("preflight") ? now : ledger.preflightAt,
    };
  });
  return recorded && { ledger: recorded, notices };
}

/** One that got no answer is handed back, and the next run looks for it before it posts. A refusal would recur. */
export async function postNotices({ github, store, say }: Loop, notices: readonly Notice[]): Promise<void> {
  const unanswered: string[] = [];
  for (const { id, issue, body } of notices) {
    await github.comment(issue, body).catch((error) => {
      say(`Warning: #${issue} could not be told. ${explain(error)}`);
      if (!(error instanceof Refused)) unanswered.push(id);
    });
  }
  if (unanswered.length > 0)
    await store.swap((ledger) => ({ ...ledger, told: ledger.told.filter((id) => !unanswered.includes(id)) }));
}

/** Deletes the refs of tasks that are long finished or were withdrawn. If it cannot, a later run will. */
export async function sweepRefs({ store, say }: Loop, ledger: Ledger): Promise<void> {
  const ids = litterOf(ledger);
  if (ids.length === 0) return;
  const stillLitter = (now: Ledger): boolean => ids.every((id) => litterOf(now).includes(id));
  const deletions = ids.map((id) => ({ ref: recordRefOf({ id }), from: "any" as const, to: undefined }));
  await store
    .swap(
      (now) => (stillLitter(now) ? { ...now, litter: now.litter.filter((id) => !ids.includes(id)) } : undefined),
      deletions,
    )
    .catch((error) => say(`Warning: Old task refs were not deleted. ${explain(error)}`));
}
