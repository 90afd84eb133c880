import * as z from "zod";
import { Flag, Outcome, Reason, Sha } from "./task.ts";

export const Ending = z.object({
  kind: z.enum(["done", "blocked", "stalled", "budget", "agent-failed"]),
  detail: z.string(),
});
export type Ending = z.infer<typeof Ending>;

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
  /** Absent when the runner's output could not be read. */
  counts: z.object({ passed: z.number(), failed: z.number(), skipped: z.number(), unit: z.string() }).optional(),
  /** `setup` failed on this commit, perhaps only because it does not get `setup-secrets`. */
  needsSecrets: z.boolean().optional(),
  /** It failed, but no test did: something did not compile, import or exist. */
  weak: z.boolean().optional(),
});
export type Check = z.infer<typeof Check>;

export const ChangedFile = z.object({
  path: z.string(),
  from: z.string().optional(),
  added: z.number(),
  removed: z.number(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Place = z.object({ path: z.string(), line: z.number() });
export type Place = z.infer<typeof Place>;

/** Something that the diff or the runs show to have happened to the tests. */
export const Weakening = Place.extend({
  kind: z.enum([
    "skipped",
    "focused",
    "emptied",
    "stopped",
    "test-removed",
    "assertion-removed",
    "assertion-changed",
    "muffled",
    "suppressed",
    "tampering",
    "broken",
  ]),
  text: z.string(),
});
export type Weakening = z.infer<typeof Weakening>;

/** One `verify` command on the base, and on the two mixes of base and head where they differ from both. */
export const Comparison = z.object({
  head: Check,
  base: Check,
  /** The head's tests over the base's source. */
  newTests: Check.optional(),
  /** The base's tests over the head's source. */
  oldTests: Check.optional(),
  /** The first test that fails on the head, where the output names one. */
  failing: Place.optional(),
});
export type Comparison = z.infer<typeof Comparison>;

/** A run of an acceptance script. */
export const Probe = Check.extend({
  /** The script never ran, because this did not start. */
  unstarted: z.enum(["app", "browser"]).optional(),
  console: z.array(z.string()),
  failedRequests: z.array(z.string()),
  /** A file of the record. */
  screenshot: z.string().optional(),
});
export type Probe = z.infer<typeof Probe>;

export const Criterion = z.object({
  text: z.string(),
  /** A file of the record. */
  script: z.string().optional(),
  /** The verifier's reason for writing none. */
  whyNone: z.string().optional(),
  head: Probe.optional(),
  base: Probe.optional(),
});
export type Criterion = z.infer<typeof Criterion>;

export const Acceptance = z.object({
  /** `writing` until the verifier is done, and `running` until every script has its results. `skipped` if it cannot run. */
  stage: z.enum(["writing", "running", "finished", "skipped"]),
  criteria: z.array(Criterion),
  /** Set when the app starts on the base and not on the head. */
  appFailure: Probe.optional(),
  /** The Playwright tests that the change added. */
  browserTests: Probe.optional(),
  /** The verifier's, over all its passes. */
  dollars: z.number(),
  seconds: z.number(),
});
export type Acceptance = z.infer<typeof Acceptance>;

/** Everything that `decide` may know about one head. */
export const Evidence = z.object({
  base: Sha,
  head: Sha,
  /** Absent when a person made the head: the rules about what an agent may touch are then not theirs. */
  attempt: z
    .object({
      ending: Ending,
      withheld: z.array(Withheld),
      flagged: z.array(Flag),
      /** How many more flags the goal allows before it pauses. */
      flagsAllowed: z.number(),
      /** A person asked for a revision, and it changed nothing. */
      unrevised: z.boolean(),
    })
    .optional(),
  files: z.array(ChangedFile),
  size: z.object({ lines: z.number(), limit: z.number() }),
  /** Credentials in commits that people pushed. */
  secrets: z.array(Withheld),
  /** Flagged items, for which `verify` was not run. */
  skippedItems: z.number(),
  verify: z.array(Comparison),
  weakenings: z.array(Weakening),
  /** Weakenings that came with a person's commit. They decide nothing, now or after a revision. */
  excused: z.array(Weakening),
  /** The first change to anything but tests and docs. Absent: there is none, and so nothing to prove. */
  source: Place.optional(),
  /** A changed source file that holds its own tests, which cannot be laid on the base apart from it. */
  inlineTests: Place.optional(),
  /** The change adds a second definition of an existing name, and leaves the first as it was. */
  copy: Place.extend({ name: z.string(), original: z.string() }).optional(),
  /** For the reviewer alone: the source's hunks, reverted one at a time. */
  hunks: z.object({ total: z.number(), tried: z.number(), unnoticed: z.array(Place) }).optional(),
  /** Absent where the gate alone decides. */
  acceptance: Acceptance.optional(),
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

export function isUnderWay(acceptance: Acceptance | undefined): acceptance is Acceptance {
  return acceptance?.stage === "writing" || acceptance?.stage === "running";
}
