import type { Contract } from "../contract/schema.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Snapshot } from "../task/snapshot.ts";
import type { Task } from "../task/task.ts";
import { obey, unheardCommands } from "./commands.ts";
import { commandedPause } from "./limits.ts";
import { type Request, unheardOn } from "./requests.ts";

/** The unheard commands to pause a running task's goal, whoever gave them. The run that one starts is queued behind this. */
export function pausesOn(task: Task, contract: Contract, snapshot: Snapshot, ledger: Ledger, now: number): Request[] {
  const pull = snapshot.pulls.find(({ number }) => number === task.pull);
  const onStatus = unheardCommands(snapshot, ledger).filter((command) =>
    commandedPause(task.goal, obey(command, contract, ledger, now).ledger),
  );
  return [...onStatus, ...(pull ? unheardOn(task, pull) : [])].filter(({ kind }) => kind === "pause");
}
