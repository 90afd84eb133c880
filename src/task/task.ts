import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Fault } from "./fault.ts";

export const Sha = z.string().regex(/^[0-9a-f]{40}$/);
export type Sha = string;

export const Outcome = z.enum(["ready", "draft", "parked"]);
export type Outcome = z.infer<typeof Outcome>;

export const Reason = z.enum([
  "verify-failed",
  "out-of-scope",
  "secret",
  "too-large",
  "tests-weakened",
  "criteria-failed",
  "could-not-check",
  "no-change",
  "blocked",
  "stalled",
  "budget",
  "agent-failed",
  "unpublishable",
]);
export type Reason = z.infer<typeof Reason>;

export const Spent = z.object({ dollars: z.number(), seconds: z.number(), turns: z.number() });
export type Spent = z.infer<typeof Spent>;
export const NOTHING_SPENT: Spent = { dollars: 0, seconds: 0, turns: 0 };

export const Flag = z.object({ item: z.string(), reason: z.string() });
export type Flag = z.infer<typeof Flag>;

/** Why an agent is back on a task that already has a PR. */
export const Asked = z.object({
  guidance: z.string(),
  /** A change was requested, as opposed to another try. */
  isRevision: z.boolean(),
  /** The attempt has a fresh budget, counted from here. */
  spentBefore: Spent,
  /** The default branch's head, to be merged in first. */
  merge: Sha.optional(),
});
export type Asked = z.infer<typeof Asked>;

/** Only moves forward, until a person asks or pushes. `parent` is the commit that the attempt builds on. */
export const Progress = z.discriminatedUnion("at", [
  z.object({ at: z.literal("attempting"), base: Sha, parent: Sha, asked: Asked.optional() }),
  z.object({ at: z.literal("judging"), base: Sha, head: Sha }),
  z.object({ at: z.literal("settled"), base: Sha, head: Sha, outcome: Outcome, reason: Reason.optional() }),
]);
export type Progress = z.infer<typeof Progress>;

export const Lease = z.object({
  run: z.string(),
  /** With these, a run on the same machine sees that the holder died, and need not wait for `until`. */
  machine: z.string(),
  pid: z.number(),
  until: z.number(),
  /** What the holder may still spend. Other workers count it as spent. */
  reserved: z.number(),
});
export type Lease = z.infer<typeof Lease>;

/** Times are milliseconds since 1970. */
export const Task = z.object({
  id: z.string().regex(/^[\w-]+$/),
  goal: z.string(),
  title: z.string(),
  issue: z.object({ number: z.number(), labelledAt: z.number() }).optional(),
  /** For a `task` goal. `work` is a digest of its task and `verify`, so that new work starts the list again. */
  batch: z.object({ work: z.string(), items: z.array(z.string()) }).optional(),
  /** A digest of the contract that the latest attempt worked under. */
  terms: z.string().optional(),
  startedAt: z.number(),
  progress: Progress,
  settledAt: z.number().optional(),
  /** When its PR first had a verdict, and how long acceptance took for it. */
  reviewableAt: z.number().optional(),
  acceptanceSeconds: z.number().optional(),
  flagged: z.array(Flag).optional(),
  /** It flagged more than its goal allows. */
  overFlagged: z.boolean().optional(),
  /** The agent's latest summary, shortened. */
  latest: z.string().optional(),
  /** What its PR touches, for its neighbours to know. */
  files: z.array(z.string()).optional(),
  /** The comments and reviews on its PR that have been dealt with. */
  heard: z.array(z.string()).optional(),
  /** Anything written before this was dealt with by a ledger that is gone. */
  heardUntil: z.number().optional(),
  /** The time of the last comment on its issue that an agent was shown. */
  issueHeardAt: z.number().optional(),
  /** An answer that is owed to a request. It is saved before it is posted. */
  reply: z.object({ id: z.string(), text: z.string() }).optional(),
  /** The open issues that blocked work is waiting for. */
  waitingOn: z.array(z.number()).optional(),
  /** We took its PR out of draft, so it is ours to put back. */
  markedReady: z.boolean().optional(),
  conflicts: z.boolean().optional(),
  spent: Spent,
  lease: Lease.optional(),
  /** Runs that died holding the lease. */
  crashes: z.number(),
  /** The commit on the task's ref that holds its checkpoint and evidence. */
  record: Sha.optional(),
  pull: z.number().optional(),
  /** Whether the PR shows the present progress. */
  published: z.boolean(),
  closed: z.object({ at: z.number(), merged: z.boolean() }).optional(),
});
export type Task = z.infer<typeof Task>;

/** A branch of this name would leave git no room for those beneath it. */
export const BRANCH_FOLDER = "nightloop";
export const BRANCH_PREFIX = `${BRANCH_FOLDER}/`;
/** On every PR of ours, so that one query finds them. */
export const PULL_LABEL = "nightloop";

export const STATUS_LABEL = "nightloop:status";

export function branchFault(): Fault {
  return new Fault(`A branch named ${BRANCH_FOLDER} exists, so git cannot make branches under ${BRANCH_PREFIX}.`, {
    remedy: `Rename or delete the branch ${BRANCH_FOLDER}.`,
  });
}

export function branchOf(task: Pick<Task, "id">): string {
  return BRANCH_PREFIX + task.id;
}

export function recordRefOf(task: Pick<Task, "id">): string {
  return `refs/nightloop/tasks/${task.id}`;
}

export function isLeased(task: Task, now: number): boolean {
  return task.lease !== undefined && task.lease.until > now;
}

export function newTask(fields: Pick<Task, "id" | "goal" | "title" | "issue" | "batch">, base: Sha, now: number): Task {
  const progress: Progress = { at: "attempting", base, parent: base };
  return { ...fields, startedAt: now, progress, spent: NOTHING_SPENT, crashes: 0, published: false };
}

export function isParked(task: Task, reason?: Reason): boolean {
  const { progress } = task;
  return (
    !task.closed &&
    progress.at === "settled" &&
    progress.outcome === "parked" &&
    (reason === undefined || progress.reason === reason)
  );
}

export function plus(spent: Spent, more: Partial<Spent>, sign = 1): Spent {
  const sum = (key: keyof Spent): number => spent[key] + sign * (more[key] ?? 0);
  return { dollars: sum("dollars"), seconds: sum("seconds"), turns: sum("turns") };
}

/** As stored, where a key set to undefined is no key. */
export function isSameTask(a: Task | undefined, b: Task | undefined): boolean {
  const stored = (task: Task | undefined): unknown => task && JSON.parse(JSON.stringify(task));
  return isDeepStrictEqual(stored(a), stored(b));
}
