import { type Ledger, pauseOf, type StandingFault } from "../task/ledger.ts";
import type { Task } from "../task/task.ts";
import { clip } from "../task/words.ts";
import { DAY_MS } from "./time.ts";

/** What one run learnt about the loop's health. It says nothing of steps that it did not try. */
export type Findings = {
  succeeded: ReadonlySet<string>;
  /** Messages, by step. */
  failed: ReadonlyMap<string, string>;
  provider: {
    /** It served some work, or has none waiting on it, so any earlier hold is over. */
    cleared: boolean;
    /** It is keeping eligible work waiting now, in these words. */
    holding: string | undefined;
  };
};

/** A fault stands until the step that failed succeeds, whatever else does. */
export function withHealth(ledger: Ledger, { succeeded, failed, provider }: Findings, now: number): Ledger {
  const heldSince = (provider.cleared ? undefined : ledger.heldSince) ?? (provider.holding ? now : undefined);
  const raised = new Map(failed);
  if (provider.holding && now - (heldSince ?? now) >= DAY_MS) {
    raised.set(
      "provider",
      `The model's provider has held up eligible work for over a day. ${provider.holding}\nCheck the provider's status, and your plan's limits.`,
    );
  }
  const isOver = (step: string): boolean =>
    raised.has(step) || succeeded.has(step) || (step === "provider" && provider.cleared);
  const since = (step: string): number => ledger.faults.find((fault) => fault.step === step)?.since ?? now;
  const faults: StandingFault[] = [
    ...ledger.faults.filter(({ step }) => !isOver(step)),
    ...[...raised].map(([step, message]) => ({ step, since: since(step), message: clip(message, 4000) })),
  ];
  return { ...ledger, faults, heldSince };
}

/** The faults whose step will not come again unasked: its task is gone, at rest or paused, or it never had one. */
export function orphansOf(ledger: Ledger): string[] {
  const { faults, tasks } = ledger;
  function hasStepLeft({ closed, lease, reply, progress, published, goal }: Task): boolean {
    if (closed) return false;
    if (lease || reply) return true;
    if (progress.at === "attempting") return !pauseOf(ledger, goal);
    return progress.at === "judging" || !published;
  }
  const unfinished = tasks.filter(hasStepLeft).map(({ id }) => id);
  return faults.map(({ step }) => step).filter((step) => !["run", "key", "provider", ...unfinished].includes(step));
}
