import type { LedgerStore } from "../ledger/store.ts";
import type { Ledger } from "../task/ledger.ts";
import { pushFault } from "./push-fault.ts";

/** A swap whose refusal is a fault. It gives the new ledger, or nothing if `change` declined. */
export async function changeLedger(
  store: LedgerStore,
  change: (ledger: Ledger) => Ledger | undefined,
): Promise<Ledger | undefined> {
  const swap = await store.swap(change);
  if (swap.kind === "refused") throw pushFault(swap.refusal, "the ledger");
  return swap.kind === "swapped" ? swap.ledger : undefined;
}
