import type { Contract } from "../contract/schema.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { unheardCommands } from "./commands.ts";
import type { Skip, Unknowns } from "./eligibility.ts";
import type { Facts } from "./facts.ts";
import type { Hold } from "./limits.ts";
import { planNewWork } from "./new-work.ts";
import type { Step } from "./steps.ts";
import { planUnfinished } from "./unfinished.ts";

export type Skipped = Skip & { issue: number; title: string; goal: string };

export type GoalState = {
  name: string;
  state: "active" | "paused" | "budget-limited" | "complete";
  why?: string | undefined;
};

export type Plan = {
  /** In order. */
  steps: Step[];
  skipped: Skipped[];
  goals: GoalState[];
  /** What keeps work that is otherwise ready from starting. */
  holds: Hold[];
  /** Look these up and plan again: until then, nothing that turns on them is done. */
  unknowns: Unknowns[];
  /** These would only sharpen the reason for skipping an issue that must wait anyway. */
  idleUnknowns: Unknowns[];
};

/** What one command, task, goal or issue adds to a plan. */
export type Part = Partial<Plan>;

/** The ledger must have been reconciled with the snapshot. */
export function plan(contract: Contract, snapshot: Snapshot, ledger: Ledger, now: number): Plan {
  const facts = { contract, snapshot, ledger, now };
  const parts = [...planCommands(facts), ...planUnfinished(facts), ...planNewWork(facts)];
  const holds = parts.flatMap((part) => part.holds ?? []);
  return {
    steps: parts.flatMap((part) => part.steps ?? []),
    skipped: parts.flatMap((part) => part.skipped ?? []),
    goals: parts.flatMap((part) => part.goals ?? []),
    holds: [...new Map(holds.map((hold) => [hold.why, hold])).values()],
    unknowns: parts.flatMap((part) => part.unknowns ?? []),
    idleUnknowns: parts.flatMap((part) => part.idleUnknowns ?? []),
  };
}

function planCommands({ snapshot, ledger }: Facts): Part[] {
  return unheardCommands(snapshot, ledger).map((command) => {
    const login = command.author ?? "";
    if (!snapshot.writers.has(login)) return { unknowns: [{ logins: [login], blockers: [] }] };
    return snapshot.writers.get(login) ? { steps: [{ kind: "command", command }] } : {};
  });
}
