import type { Reason } from "../task/task.ts";

/** For each reason to park: what happened in a few words, and what a person can do about it. */
export const PARKED: Record<Reason, { headline: string; next: string }> = {
  "verify-failed": {
    headline: "verify failed",
    next: "Read the failing output below, then push a fix to this branch.",
  },
  "out-of-scope": {
    headline: "the agent edited files outside its scope",
    next: "If the patch below is right, apply it to this branch. If such edits should be allowed, widen `scope` in the contract.",
  },
  secret: {
    headline: "the change held a credential",
    next: "If it is real, revoke it. If it is a sample, add the file to this branch yourself, with an obvious placeholder.",
  },
  "too-large": {
    headline: "the change is too large",
    next: "Review it as it is, split the task into smaller ones, or raise `budget.lines`.",
  },
  "tests-weakened": {
    headline: "existing tests were weakened",
    next: "Restore the tests named below and push to this branch.",
  },
  "criteria-failed": {
    headline: "an acceptance criterion failed",
    next: "Read the failing check below, then push a fix to this branch.",
  },
  "could-not-check": {
    headline: "the change could not be checked",
    next: "Mend what stopped the check below, or check the change yourself.",
  },
  "no-change": {
    headline: "nothing was changed",
    next: "If the work is already done, close this. If not, say more exactly what must change.",
  },
  blocked: { headline: "the agent is blocked", next: "Read what it needs in its account below." },
  stalled: {
    headline: "the agent stopped making progress",
    next: "Finish the work on this branch, or make the task more specific.",
  },
  budget: {
    headline: "the budget ran out",
    next: "Finish the work on this branch, split the task, or raise `budget` in the contract.",
  },
  "agent-failed": { headline: "the agent failed", next: "Look in the log for the cause." },
  unpublishable: {
    headline: "part of the change cannot be pushed",
    next: "Make the edits named below yourself, on this branch.",
  },
};
