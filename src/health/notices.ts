import type { Ledger } from "../task/ledger.ts";
import { commentMarker } from "../task/marker.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { DAY_MS } from "./faults.ts";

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
  waitsOnPeople: boolean;
  now: number;
};

export function noticesDue({ ledger, snapshot, skipped, waitsOnPeople, now }: Situation): Notice[] {
  const mends = skipped.flatMap(({ issue, kind }) =>
    MENDS[kind] ? [{ id: `${kind}-${issue}`, issue, body: MENDS[kind] }] : [],
  );
  const waiting = ledger.tasks.filter(
    (task) => !task.closed && task.pull !== undefined && task.progress.at === "settled",
  );
  // One reminder for as long as the same PR has been waiting longest.
  const oldest = waiting.find((task) => (task.settledAt ?? now) <= now - DAY_MS);
  const body = `Work has been held up for over a day, waiting for review of ${waiting.map(({ pull }) => `#${pull}`).join(", ")}. Merge, close or resume them to let it go on.`;
  const reminder =
    waitsOnPeople && oldest && snapshot.status
      ? [{ id: `reminder-${oldest.id}`, issue: snapshot.status.number, body }]
      : [];
  const told = new Set(ledger.told);
  const isPosted = ({ id, issue }: Notice): boolean =>
    snapshot.issues
      .find(({ number }) => number === issue)
      ?.comments.some((comment) => comment.body.startsWith(commentMarker(id))) ?? false;
  return [...reminder, ...mends]
    .filter((notice) => !told.has(notice.id) && !isPosted(notice))
    .slice(0, MOST_PER_RUN)
    .map((notice) => ({ ...notice, body: `${commentMarker(notice.id)}\n${notice.body}` }));
}
