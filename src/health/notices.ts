import type { Ledger } from "../task/ledger.ts";
import { commentMarker } from "../task/marker.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { DAY_MS } from "./time.ts";

/** A backlog that was labelled all at once is told over several runs, within GitHub's limits on new content. */
const MOST_PER_RUN = 10;

/** A comment that is made once. */
export type Notice = { id: string; issue: number; body: string };

const MENDS: Record<string, string> = {
  "no-criteria":
    'nightloop is skipping this issue because it found no acceptance criteria. Add a heading "Acceptance criteria" with a list under it, each item something that can be checked. If you lack write access, ask a maintainer to label the issue again afterwards.',
  "untrusted-edit":
    "nightloop is skipping this issue because someone without write access edited it after it was labelled. A maintainer can read it, then remove the label and add it again.",
};

export type Situation = {
  ledger: Ledger;
  snapshot: Snapshot;
  skipped: readonly { issue: number; kind: string }[];
  holds: readonly { kind: string; why: string }[];
  now: number;
};

/** One for each standstill: a day in which work waited on people, and no task was settled or closed. */
function reminderDue({ ledger, snapshot, holds, now }: Situation): Notice[] {
  const reasons = holds.filter(({ kind }) => kind === "cap" || kind === "paused").map(({ why }) => why);
  const movedAt = ledger.tasks.reduce((at, task) => Math.max(at, task.settledAt ?? 0, task.closed?.at ?? 0), 0);
  const unhinderedAt = (ledger.runs.findLast(({ result }) => result === "nothing-eligible") ?? ledger.runs[0])?.at;
  if (reasons.length === 0 || !snapshot.status || now - Math.max(movedAt, unhinderedAt ?? now) < DAY_MS) return [];
  const pulls = ledger.tasks.flatMap(({ closed, pull }) => (closed || pull === undefined ? [] : `#${pull}`));
  const waiting = pulls.length > 0 ? ` Waiting for you: ${pulls.join(", ")}.` : "";
  const body = `Work has been held up for over a day. ${reasons.join(" ")}${waiting}`;
  return [{ id: `reminder-${movedAt}`, issue: snapshot.status.number, body }];
}

export function noticesDue(situation: Situation): Notice[] {
  const { ledger, snapshot, skipped } = situation;
  const mends = skipped.flatMap(({ issue, kind }) =>
    MENDS[kind] ? [{ id: `${kind}-${issue}`, issue, body: MENDS[kind] }] : [],
  );
  const told = new Set(ledger.told);
  const isPosted = ({ id, issue }: Notice): boolean =>
    [snapshot.status, ...snapshot.issues]
      .find((each) => each?.number === issue)
      ?.comments.some((comment) => comment.body.startsWith(commentMarker(id))) ?? false;
  return [...reminderDue(situation), ...mends]
    .filter((notice) => !told.has(notice.id) && !isPosted(notice))
    .slice(0, MOST_PER_RUN)
    .map((notice) => ({ ...notice, body: `${commentMarker(notice.id)}\n${notice.body}` }));
}
