import * as z from "zod";
import { Ending, Evidence, Verdict, Withheld } from "./evidence.ts";
import { Flag, Sha } from "./task.ts";

export const RECORD_VERSION = 1;

/** What was asked for. It holds only text that people can see on GitHub and that a writer vouched for. */
export const Brief = z.object({
  title: z.string(),
  text: z.string(),
  comments: z.array(z.object({ author: z.string(), text: z.string() })),
  criteria: z.array(z.string()),
  items: z.array(z.string()),
  stop: z.string(),
  pauseWhen: z.string().optional(),
  /** Says what was cut, when the text was too long for an agent. */
  trimmed: z.string().optional(),
});
export type Brief = z.infer<typeof Brief>;

/** What happened in an attempt. The summaries and flags are the agent's word; the rest is ours. */
export const Account = z.object({
  agent: z.string(),
  summaries: z.array(z.string()),
  flagged: z.array(Flag),
  /** Turns in a row that changed nothing. */
  idleTurns: z.number(),
  /** The agent's conversation, to continue at the next turn. */
  session: z.string().optional(),
  /** Whether that conversation already holds this attempt's opening prompt. */
  briefed: z.boolean().optional(),
  /** What was wrong with the last turn's report. */
  badReport: z.string().optional(),
  refusedHosts: z.array(z.string()),
  withheld: z.array(Withheld),
  /** Absent until the attempt is over. */
  ending: Ending.optional(),
  /** A revision was asked for, and the commit changes nothing. */
  unrevised: z.boolean().optional(),
  /** The commit that was made of the attempt. */
  commit: Sha.optional(),
  logUrl: z.string().optional(),
});
export type Account = z.infer<typeof Account>;

export const Notes = z.object({
  version: z.literal(RECORD_VERSION),
  brief: Brief,
  account: Account.optional(),
  /** A person asked for this head to be judged again, so `judged` no longer stands. */
  stale: z.boolean().optional(),
  /** The last verdict, in words, for an agent that a person has sent back to work. */
  feedback: z.string().optional(),
  judged: z
    .object({ evidence: Evidence, verdict: Verdict, seconds: z.number(), logUrl: z.string().optional() })
    .optional(),
});
export type Notes = z.infer<typeof Notes>;

/** All of the attempt's edits that may leave the runner, in scope or not, against its parent. */
export const WORK_PATCH = "work.patch";
export const CHECKS = "checks/";
export const SCREENSHOTS = "screenshots/";
export const CONVERSATION_FILE = "conversation.json";
/** The edits that stayed off the branch. */
export const LEFT_OUT_PATCH = "left-out.patch";

/** A task's checkpoint and evidence. */
export type TaskRecord = Omit<Notes, "version"> & { files: Readonly<Record<string, Buffer>> };

export type Judged = TaskRecord & { judged: NonNullable<TaskRecord["judged"]> };
