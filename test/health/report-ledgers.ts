import { EMPTY_LEDGER, type Ledger, type RunResult } from "../../src/task/ledger.ts";
import { newTask, type Reason, type Task } from "../../src/task/task.ts";
import type { GitHub } from "../rig/github/index.ts";

export const [HOUR, DAY] = [3_600_000, 86_400_000];
const SHA = "a".repeat(40);

export function ledgerWith(fields: Partial<Ledger>): Ledger {
  return { ...EMPTY_LEDGER, ...fields };
}

export function runAt(at: number, result: RunResult = "nothing-eligible", why = "") {
  return { at, seconds: 1, result, why };
}

/** A task whose PR had its verdict at that time. */
export function judged(pull: number, at: number, { reason, ...more }: Partial<Task> & { reason?: Reason } = {}): Task {
  return {
    ...newTask({ id: `task-${pull}`, goal: "backlog", title: "A change" }, SHA, at),
    progress: { at: "settled", base: SHA, head: SHA, outcome: reason ? "parked" : "ready", reason },
    settledAt: at,
    reviewableAt: at,
    pull,
    published: true,
    ...more,
  };
}

export function store(github: GitHub, ledger: Ledger | string) {
  github.commit("seed", { "ledger.json": typeof ledger === "string" ? ledger : JSON.stringify(ledger) });
  github.git("update-ref", "refs/nightloop/ledger", "refs/heads/seed");
  github.deleteBranch("seed");
}
