import type { Ledger, StandingFault } from "../task/ledger.ts";
import { clip } from "../task/words.ts";

export const DAY_MS = 86_400_000;

/** What one run learnt about the loop's health. It says nothing of steps that it did not try. */
export type Findings = {
  succeeded: ReadonlySet<string>;
  /** Messages, by step. */
  failed: ReadonlyMap<string, string>;
  /** Whether a provider is keeping eligible work waiting, and in what words. Absent: this run could not tell. */
  provider: { holding: string | undefined } | undefined;
};

/** A fault stands until the step that failed succeeds, whatever else does. */
export function withHealth(ledger: Ledger, { succeeded, failed, provider }: Findings, now: number): Ledger {
  const heldSince = provider
    ? provider.holding === undefined
      ? undefined
      : (ledger.heldSince ?? now)
    : ledger.heldSince;
  const raised = new Map(failed);
  if (provider?.holding !== undefined && now - (heldSince ?? now) >= DAY_MS) {
    raised.set(
      "provider",
      `The model's provider has held up eligible work for over a day. ${provider.holding}\nCheck the provider's status, and your plan's limits.`,
    );
  }
  const isOver = (step: string): boolean =>
    raised.has(step) || succeeded.has(step) || (step === "provider" && heldSince === undefined);
  const since = (step: string): number => ledger.faults.find((fault) => fault.step === step)?.since ?? now;
  const faults: StandingFault[] = [
    ...ledger.faults.filter(({ step }) => !isOver(step)),
    ...[...raised].map(([step, message]) => ({ step, since: since(step), message: clip(message, 4000) })),
  ];
  return { ...ledger, faults, heldSince };
}
