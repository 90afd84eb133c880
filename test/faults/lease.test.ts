import { expect, test } from "vitest";
import type { LedgerStore } from "../../src/ledger/store.ts";
import { Lease, type Leasing } from "../../src/run/lease.ts";
import { EMPTY_LEDGER, type Ledger } from "../../src/task/ledger.ts";
import { newTask } from "../../src/task/task.ts";
import { contractOf } from "../plan/facts.ts";

const SHA = "a".repeat(40);

function leasedTask(reserved: number) {
  const lease = { run: "us", machine: "", pid: 0, until: Date.now() + 600_000, reserved };
  return { ...newTask({ id: "task", goal: "backlog", title: "" }, SHA, 0), record: SHA, lease };
}

/** A lease whose first swap throws, as when GitHub goes down before or after taking it. */
function leaseThatFails(when: "before" | "after") {
  const task = leasedTask(10);
  let ledger: Ledger = { ...EMPTY_LEDGER, tasks: [task] };
  let swaps = 0;
  const store: LedgerStore = {
    read: async () => ledger,
    async swap(change) {
      if (++swaps > 1 || when === "after") ledger = change(ledger) ?? ledger;
      if (swaps === 1) throw new Error("GitHub is down");
      return { kind: "swapped", ledger };
    },
  };
  return { store, lease: new Lease({ id: "us", store, leaseMs: 600_000 } as Leasing, ledger, task) };
}

test("a save that seemed to fail, and landed, is not undone by the release", async () => {
  const { store, lease } = leaseThatFails("after");
  const progress = { at: "judging", base: SHA, head: SHA } as const;
  await expect(lease.save({ task: { progress } })).rejects.toThrow("down");
  await lease.release();
  expect((await store.read())?.tasks).toMatchObject([{ progress, lease: undefined }]);
});

test.each(["before", "after"] as const)("spend counts once when its save fails %s landing", async (when) => {
  const { store, lease } = leaseThatFails(when);
  await expect(lease.save({ task: { spent: { dollars: 2, seconds: 1, turns: 1 } } })).rejects.toThrow("down");
  await lease.release();
  expect(Object.values((await store.read())?.spend ?? {})).toEqual([{ backlog: 2 }]);
});

test("a reservation that GitHub refuses is a fault, not a budget that ran out", async () => {
  const task = leasedTask(0);
  const ledger = { ...EMPTY_LEDGER, tasks: [task] };
  const store: LedgerStore = {
    read: async () => ledger,
    async swap(change) {
      change(ledger);
      return { kind: "refused", refusal: { kind: "other", message: "pre-receive hook declined" } };
    },
  };
  const lease = new Lease({ id: "us", store, leaseMs: 600_000 } as Leasing, ledger, task);
  await expect(lease.reserve(contractOf(), 5)).rejects.toThrow(/refused the push of the ledger:\npre-receive/);
});
