import type { Evidence, Weakening } from "../task/evidence.ts";

const MOST_OF_A_KIND = 200;

/** What first appears with a person's commit is theirs to do. What an agent did stays the agent's, whoever pushes next. */
export function blame(
  found: Weakening[],
  earlier: Evidence | undefined,
  byAgent: boolean,
): Pick<Evidence, "weakenings" | "excused"> {
  function isAgents(weakening: Weakening): boolean {
    // With no earlier evidence, as after a lost ledger, nothing is known to be a person's.
    if (!earlier) return true;
    const isAmong = (list: Weakening[]): boolean => list.some((each) => isSame(each, weakening));
    return byAgent ? !isAmong(earlier.excused) : isAmong(earlier.weakenings);
  }
  return { weakenings: capped(found.filter(isAgents)), excused: capped(found.filter((each) => !isAgents(each))) };
}

/** By kind, so that many which only hold a change cannot crowd out one that parks it. */
function capped(weakenings: Weakening[]): Weakening[] {
  const counts = new Map<Weakening["kind"], number>();
  return weakenings.filter(({ kind }) => {
    const count = counts.get(kind) ?? 0;
    counts.set(kind, count + 1);
    return count < MOST_OF_A_KIND;
  });
}

/** Lines and counts shift from one head to the next, so numbers are not compared. */
function isSame(a: Weakening, b: Weakening): boolean {
  return a.kind === b.kind && a.path === b.path && a.text.replace(/\d+/g, "") === b.text.replace(/\d+/g, "");
}
