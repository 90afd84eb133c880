import { withHealth } from "../health/faults.ts";
import { type Notice, noticesDue } from "../health/notices.ts";
import { litterOf, rollUp } from "../health/roll-up.ts";
import type { Ledger, RunRecord } from "../task/ledger.ts";
import { recordRefOf } from "../task/task.ts";
import { clip } from "../task/words.ts";
import type { Course } from "./drain.ts";
import type { Loop } from "./loop.ts";
import { pushFault } from "./push-fault.ts";
import type { StatusIssue } from "./status.ts";

function providerOf({ interruption, seen, failed }: Course): { holding: string | undefined } | undefined {
  if (interruption?.byProvider) return { holding: interruption.message };
  return seen && !interruption && failed.size === 0
    ? { holding: seen.plan.holds.find(({ kind }) => kind === "usage-limit")?.why }
    : undefined;
}

/** Writes what became of a run, in one swap, and gives the ledger with the comments that this run is to post. */
export async function recordRun(
  loop: Loop,
  course: Course,
  status: StatusIssue,
  run: Pick<RunRecord, "result" | "why">,
): Promise<{ ledger: Ledger; notices: Notice[] }> {
  const { seen, succeeded, failed } = course;
  let notices: Notice[] = [];
  const swap = await loop.store.swap((stored) => {
    const now = Date.now();
    const ledger = withHealth(
      rollUp(seen?.catchUp(stored) ?? stored, now),
      { succeeded, failed, provider: providerOf(course) },
      now,
    );
    const waitsOnPeople = seen?.plan.holds.some(({ kind }) => kind === "cap" || kind === "paused") ?? false;
    notices =
      seen && !loop.signal.aborted
        ? noticesDue({ ledger, snapshot: seen.snapshot, skipped: seen.plan.skipped, waitsOnPeople, now })
        : [];
    const result = ledger.faults.length > 0 && run.result !== "worked" ? "fault" : run.result;
    const why = clip(result === run.result ? run.why : (ledger.faults[0]?.message ?? ""), 200);
    return {
      ...status.claim(ledger, now),
      runs: [...ledger.runs, { at: loop.startedAt, seconds: (now - loop.startedAt) / 1000, result, why }],
      told: [...ledger.told, ...notices.map(({ id }) => id)],
      keyProvedAt: succeeded.has("key") ? now : ledger.keyProvedAt,
      preflightAt: succeeded.has("preflight") ? now : ledger.preflightAt,
    };
  });
  if (swap.kind !== "swapped")
    throw pushFault(swap.kind === "refused" ? swap.refusal : { kind: "other", message: "" }, "the ledger");
  return { ledger: swap.ledger, notices };
}

/** Deletes the refs of tasks that are long finished or were withdrawn. If it cannot, a later run will. */
export async function sweepRefs({ store }: Loop, ledger: Ledger): Promise<void> {
  const ids = litterOf(ledger);
  if (ids.length === 0) return;
  const stillLitter = (now: Ledger): boolean => ids.every((id) => litterOf(now).includes(id));
  const deletions = ids.map((id) => ({ ref: recordRefOf({ id }), from: "any" as const, to: undefined }));
  await store.swap(
    (now) => (stillLitter(now) ? { ...now, litter: now.litter.filter((id) => !ids.includes(id)) } : undefined),
    deletions,
  );
}
