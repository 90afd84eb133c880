import { heartbeat } from "../health/heartbeat.ts";
import type { Plan, Step } from "../plan/plan.ts";
import { explain } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import type { RunRecord } from "../task/ledger.ts";
import { plural } from "../task/words.ts";
import { type Host, type Loop, withLoop } from "./loop.ts";
import { type Observation, observe } from "./observe.ts";
import { pushFault } from "./push-fault.ts";
import type { Worked } from "./work.ts";
import type { Workshop } from "./workshop.ts";

const RUNS_KEPT = 2000;
/** A step that another run keeps winning is left to it. */
const MOST_LOST_RACES = 3;

export type Night = Pick<RunRecord, "result" | "why"> & { worked: Worked[]; plan: Plan | undefined };

/** One run: drains the queue, records what became of it, and pings. A fault is its result, not an exception. */
export async function run(host: Host): Promise<Night> {
  const night: Night = { result: "idle", why: "", worked: [], plan: undefined };
  const ping = heartbeat(host.settings.heartbeatUrl, (text) => host.say(`Warning: ${text}`));
  const started = ping("start", "");
  try {
    await withLoop(host, (loop) => runLoop(loop, night));
  } catch (error) {
    await conclude(host, night, error);
  }
  await started;
  await ping(night.result === "fault" ? "fail" : "success", night.why);
  return night;
}

async function runLoop(loop: Loop, night: Night): Promise<void> {
  const at = Date.now();
  let seen: Observation | undefined;
  let workshop: Workshop | undefined;
  const tries = new Map<string, number>();
  const keyOf = (step: Step): string => `${step.task.id} ${step.kind === "judge" ? step.head : ""}`;
  try {
    for (;;) {
      loop.signal.throwIfAborted();
      seen = await observe(loop, false);
      night.plan = seen.plan;
      const step = seen.plan.steps.find((each) => (tries.get(keyOf(each)) ?? 0) < MOST_LOST_RACES);
      if (!step) break;
      tries.set(keyOf(step), (tries.get(keyOf(step)) ?? 0) + 1);
      // Loaded only now, so that an idle run pays for none of it.
      const [{ Workshop }, { work }] = await Promise.all([import("./workshop.ts"), import("./work.ts")]);
      workshop ??= new Workshop(loop, loop.hosting.gitUrl);
      const worked = await work(loop, workshop, seen, step);
      if (worked) night.worked.push(worked);
    }
    night.result = night.worked.length > 0 ? "worked" : "idle";
    night.why = whyIdle(seen.plan);
  } catch (error) {
    await conclude(loop, night, error);
  }
  await workshop?.close();

  // Without an observation, a missing ledger could be one that has yet to be rebuilt.
  if (!seen && !(await loop.store.read().catch(() => undefined))) return;
  const record: RunRecord = {
    at,
    seconds: (Date.now() - at) / 1000,
    result: night.result,
    why: night.why.slice(0, 300),
  };
  try {
    const swap = await loop.store.swap((ledger) => ({
      ...(seen?.catchUp(ledger) ?? ledger),
      runs: [...ledger.runs.slice(1 - RUNS_KEPT), record],
    }));
    if (swap.kind === "refused") throw pushFault(swap.refusal, "the ledger");
  } catch (error) {
    if (night.result !== "fault") throw error;
  }
}

async function conclude(host: Host, night: Night, error: unknown): Promise<void> {
  const { openScanner } = await import("../secrets/scanner.ts");
  night.result = error instanceof Interruption ? "interrupted" : "fault";
  night.why = await openScanner(() => host.settings.secrets).redact(
    error instanceof Interruption ? error.message : explain(error),
  );
}

export function whyIdle({ holds, skipped }: Plan): string {
  if (holds.length > 0) return holds.map((hold) => hold.why).join(" ");
  return skipped.length > 0
    ? `Nothing is eligible: ${plural(skipped.length, "labelled issue")} skipped.`
    : "Nothing is eligible: no open issue carries a goal's label.";
}

/** What the next run would do. It writes nothing. */
export async function lookAhead(host: Host, thorough: boolean): Promise<Plan> {
  return withLoop(host, async (loop) => (await observe(loop, thorough)).plan);
}
