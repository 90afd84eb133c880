import { contractTooLarge, parseContract } from "../contract/parse.ts";
import { CONTRACT_PATHS, type Contract } from "../contract/schema.ts";
import { Fault } from "../task/fault.ts";
import type { Snapshot } from "../task/snapshot.ts";
import type { Sha } from "../task/task.ts";

/** A run observes again after every step, and the contract seldom changes. */
let parsed: { blob: Sha; contract: Contract } | undefined;

export function contractOf({ contract, defaultBranch }: Snapshot): Contract {
  if (!contract)
    throw new Fault(`There is no ${CONTRACT_PATHS[0]} on ${defaultBranch.name}.`, {
      remedy: "Commit a contract to the default branch. The README has one to start from.",
    });
  if (contract.text === undefined) throw contractTooLarge(contract.path);
  if (parsed?.blob !== contract.blob)
    parsed = { blob: contract.blob, contract: parseContract(contract.text, contract.path) };
  return parsed.contract;
}
