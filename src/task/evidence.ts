import * as z from "zod";
import { Outcome, Reason, Sha } from "./task.ts";

export const Ending = z.object({
  kind: z.enum(["done", "blocked", "stalled", "budget", "agent-failed"]),
  detail: z.string(),
});
export type Ending = z.infer<typeof Ending>;

export const Flag = z.object({ item: z.string(), reason: z.string() });
export type Flag = z.infer<typeof Flag>;

/** An edit that was kept off the branch. */
export const Withheld = z.object({
  reason: Reason.extract(["secret", "out-of-scope", "unpublishable", "too-large"]),
  path: z.string().optional(),
  line: z.number().optional(),
  why: z.string(),
});
export type Withheld = z.infer<typeof Withheld>;

/** A command that nightloop ran on a commit in a clean sandbox. */
export const Check = z.object({
  command: z.string(),
  item: z.string().optional(),
  sha: Sha,
  result: z.enum(["pass", "fail", "could-not-check"]),
  /** How it ended, such as `exit 1`. */
  detail: z.string(),
  timedOut: z.boolean(),
  runs: z.number(),
  passes: z.number(),
  seconds: z.number(),
  /** The end of the output, from a failing run if there was one. */
  output: z.string(),
  refusedHosts: z.array(z.string()),
});
export type Check = z.infer<typeof Check>;

export const ChangedFile = z.object({
  path: z.string(),
  from: z.string().optional(),
  added: z.number(),
  removed: z.number(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

/** Everything that `decide` may know about one head. */
export const Evidence = z.object({
  base: Sha,
  head: Sha,
  /** Absent when a person made the head: the rules about what an agent may touch are then not theirs. */
  attempt: z.object({ ending: Ending, withheld: z.array(Withheld), flagged: z.array(Flag) }).optional(),
  files: z.array(ChangedFile),
  size: z.object({ lines: z.number(), limit: z.number() }),
  /** Credentials in commits that people pushed. */
  secrets: z.array(Withheld),
  verify: z.array(Check),
});
export type Evidence = z.infer<typeof Evidence>;

export const Rule = z.enum(["attempt", "scope", "secrets", "size", "verify", "tests kept", "proof", "acceptance"]);
export type Rule = z.infer<typeof Rule>;

/** One with a reason parks the task; one without holds it in draft. */
export const Finding = z.object({
  rule: Rule,
  reason: Reason.optional(),
  path: z.string().optional(),
  line: z.number().optional(),
  text: z.string(),
});
export type Finding = z.infer<typeof Finding>;

export const Verdict = z.object({ outcome: Outcome, reason: Reason.optional(), findings: z.array(Finding) });
export type Verdict = z.infer<typeof Verdict>;
