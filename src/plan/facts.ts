import type { Contract } from "../contract/schema.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Issue, Pull, Snapshot } from "../task/snapshot.ts";
import type { Task } from "../task/task.ts";

/** All that a plan is made from. */
export type Facts = { contract: Contract; snapshot: Snapshot; ledger: Ledger; now: number };

/** Nothing, for a batch, or once the issue is closed. */
export function issueOf(task: Task, { issues }: Snapshot): Issue | undefined {
  return issues.find(({ number }) => number === task.issue?.number);
}

export function pullOf(task: Task, { pulls }: Snapshot): Pull | undefined {
  return pulls.find(({ number }) => number === task.pull);
}
