import { type Figures, figuresOf } from "../health/report/figures.ts";
import { explain, Fault } from "../task/fault.ts";
import { EMPTY_LEDGER, type Ledger } from "../task/ledger.ts";
import type { Host } from "./footprint.ts";
import { type Loop, withLoop } from "./loop.ts";
import { observe } from "./observe.ts";

export type Report = Figures & { warnings: string[] };

/** The figures up to now, with what people did since the last run. It writes nothing. */
export function report(host: Host, since: number): Promise<Report> {
  return withLoop(host, async (loop) => {
    const warnings = new Set<string>();
    const warn = (error: unknown): undefined => {
      if (!(error instanceof Fault)) throw error;
      warnings.add(explain(error));
    };
    // A broken loop is when the figures are most wanted, so only a ledger that cannot be read ends the report.
    let ledger = (await observe(loop, false).catch(warn))?.ledger;
    if (!ledger) {
      const stored = (await loop.store.read()) ?? EMPTY_LEDGER;
      ledger = (await withClosings(loop, stored).catch(warn)) ?? stored;
    }
    return { ...figuresOf(ledger, since, Date.now()), warnings: [...warnings] };
  });
}

/** The part of reconciling that needs no contract. */
async function withClosings({ github }: Loop, ledger: Ledger): Promise<Ledger> {
  const { pulls } = await github.observe({
    pulls: ledger.tasks.flatMap((task) => (task.closed ? [] : (task.pull ?? []))),
  });
  const tasks = ledger.tasks.map((task) => {
    const pull = pulls.find(({ number }) => number === task.pull);
    if (!pull || pull.state === "open") return task;
    return { ...task, closed: { at: pull.closedAt ?? Date.now(), merged: pull.state === "merged" } };
  });
  return { ...ledger, tasks };
}
