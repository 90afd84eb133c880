import * as z from "zod";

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

/** Only moves forward, until a person asks or pushes. `parent` is the commit that the attempt builds on. */
export const Progress = z.discriminatedUnion("at", [
  z.object({ at: z.literal("attempting"), base: Sha, parent: Sha }),
  z.object({ at: z.literal("judging"), base: Sha, head: Sha }),
  z.object({ at: z.literal("settled"), base: Sha, head: Sha, outcome: Outcome, reason: Reason.optional() }),
]);
export type Progress = z.infer<typeof Progress>;

export const Spent = z.object({ dollars: z.number(), seconds: z.number(), turns: z.number() });
export type Spent = z.infer<typeof Spent>;
export const NOTHING_SPENT: Spent = { dollars: 0, seconds: 0, turns: 0 };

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
  startedAt: z.number(),
  progress: Progress,
  settledAt: z.number().optional(),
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

export const BRANCH_PREFIX = "nightloop/";
/** On every PR of ours, so that one query finds them. */
export const PULL_LABEL = "nightloop";

export function branchOf(task: Pick<Task, "id">): string {
  return BRANCH_PREFIX + task.id;
}

export function recordRefOf(task: Pick<Task, "id">): string {
  return `refs/nightloop/tasks/${task.id}`;
}

export function isLeased(task: Task, now: number): boolean {
  return task.lease !== undefined && task.lease.until > now;
}

export function newTask(fields: Pick<Task, "id" | "goal" | "title" | "issue">, base: Sha, now: number): Task {
  const progress: Progress = { at: "attempting", base, parent: base };
  return { ...fields, startedAt: now, progress, spent: NOTHING_SPENT, crashes: 0, published: false };
}
