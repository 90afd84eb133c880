import { parseContract } from "../../src/contract/parse.ts";
import { plan } from "../../src/plan/plan.ts";
import { applyUpdates, reconcile } from "../../src/plan/reconcile.ts";
import { EMPTY_LEDGER, type Ledger } from "../../src/task/ledger.ts";
import type { Comment, Pull, Snapshot } from "../../src/task/snapshot.ts";
import { branchOf, newTask, type Outcome, type Reason, type Task } from "../../src/task/task.ts";
import { contractText, type Terms } from "../rig/sample.ts";

export const SHA = "a".repeat(40);
/** A Monday. */
export const NOON = Date.parse("2027-01-04T12:00Z");
export const DAY = 86_400_000;

export const contractOf = (terms: Terms = {}) => parseContract(contractText(terms), "nightloop.yml");
export const ledgerOf = (more: Partial<Ledger>): Ledger => ({ ...EMPTY_LEDGER, ...more });
export const said = (body: string, at = 1): Comment => ({ id: `comment-${at}`, author: "ann", body, at });

/** Pull request `n`, which was also the nth to be settled. */
export function settled(n: number, outcome: Outcome, reason?: Reason, more: Partial<Task> = {}): Task {
  return {
    ...newTask({ id: `backlog-${n}`, goal: "backlog", title: "A task" }, SHA, n),
    progress: { at: "settled", base: SHA, head: SHA, outcome, reason },
    settledAt: n,
    pull: n,
    published: true,
    ...more,
  };
}

/** The plan when GitHub agrees with the ledger, but for `seen`, which is true of every open pull request. */
export function planFor(terms: Terms, ledger: Ledger, seen: Partial<Pull> = {}, now = NOON) {
  const pulls = ledger.tasks
    .filter((task) => !task.closed)
    .map(
      (task): Pull => ({
        ...{ number: task.pull ?? 0, state: "open", branch: branchOf(task), head: SHA, title: "", body: "" },
        ...{ createdAt: 0, closedAt: undefined, conflicts: false, comments: [], reviews: [], ...seen },
      }),
    );
  const snapshot: Snapshot = {
    defaultBranch: { name: "main", head: SHA },
    contract: undefined,
    branchInTheWay: false,
    issues: [],
    pulls,
    status: undefined,
    branches: new Map(),
    writers: new Map([["ann", true]]),
    blockers: new Map(),
  };
  const contract = contractOf(terms);
  return plan(contract, snapshot, applyUpdates(ledger, reconcile(contract, snapshot, ledger, now)), now);
}
