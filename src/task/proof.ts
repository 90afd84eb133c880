import type { Check, Evidence } from "./evidence.ts";

/** Something that fails without the change and passes with it. */
export type Proof = { by: "base" | "new tests" | "criterion"; check: Check; criterion?: number };

/** A timeout or a one-off failure could be the machine's doing. */
function failsForSure(check: Check | undefined): check is Check {
  return check?.result === "fail" && !check.timedOut && check.runs - check.passes >= 2;
}

/** The strongest proof in the evidence. The verdict and the PR both read it from here. */
export function proofOf({ verify, acceptance, copy }: Evidence): Proof | undefined {
  const candidates: Proof[] = [
    // Where tests changed too, only the mix shows that it was the source that made the difference.
    ...verify
      .filter(({ head }) => head.result === "pass")
      .map(
        ({ base, newTests }): Proof => (newTests ? { by: "new tests", check: newTests } : { by: "base", check: base }),
      ),
    ...(acceptance?.criteria ?? []).flatMap(({ head, base }, at): Proof[] =>
      head?.result === "pass" && base && !base.unstarted ? [{ by: "criterion", check: base, criterion: at + 1 }] : [],
    ),
  ].filter(({ check }) => failsForSure(check));
  return candidates.find(({ check }) => !check.weak) ?? (copy ? undefined : candidates[0]);
}
