import type { Reason } from "../task/task.ts";

type Advice = {
  headline: string;
  /** What a person can do themselves. */
  next: string;
  /** What they can ask for in a comment, if not the usual. */
  ask?: string;
};

export const USUAL_ASK = "comment `/nightloop resume`, with any guidance, to send the agent back to it";

/** For each reason to park: what happened in a few words, and what to do about it. */
export const PARKED: Record<Reason, Advice> = {
  "verify-failed": { headline: "verify failed", next: "Read the failing output below, and push a fix to this branch" },
  "out-of-scope": {
    headline: "the agent edited files outside its scope",
    next: "If the patch below is right, apply it to this branch",
    ask: "widen `scope` in the contract if such edits should be allowed, and comment `/nightloop resume`",
  },
  secret: {
    headline: "the change held a credential",
    next: "If it is real, revoke it. Add the file to this branch yourself, without it",
  },
  "too-large": {
    headline: "the change is too large",
    next: "Review it as it is, or split the task",
    ask: "raise `budget.lines` and comment `/nightloop recheck`",
  },
  "tests-weakened": { headline: "existing tests were weakened", next: "Restore the tests named above on this branch" },
  "criteria-failed": {
    headline: "an acceptance criterion failed",
    next: "Read the failing check below, and push a fix to this branch",
    ask: `${USUAL_ASK}. If the check itself is wrong, \`/nightloop recheck\` has it rewritten`,
  },
  "could-not-check": {
    headline: "the change could not be checked",
    next: "Check the change yourself",
    ask: "mend what stopped the check and comment `/nightloop recheck`",
  },
  "no-change": { headline: "nothing was changed", next: "If the work is already done, close this" },
  blocked: {
    headline: "the agent is blocked",
    next: "Read what it needs in its account below, and finish the work on this branch",
    ask: "reply here, close the issue that it is waiting for, or change the goal's contract: any of these resumes it",
  },
  stalled: { headline: "the agent stopped making progress", next: "Finish the work on this branch" },
  budget: {
    headline: "the budget ran out",
    next: "Finish the work on this branch",
    ask: "comment `/nightloop resume` to carry on with a fresh budget",
  },
  "agent-failed": {
    headline: "the agent failed",
    next: "Look in the log for the cause, and finish the work on this branch",
  },
  unpublishable: {
    headline: "part of the change cannot be pushed",
    next: "Make the edits named above yourself, on this branch",
  },
};
