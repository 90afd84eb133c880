import { heartbeat } from "../health/heartbeat.ts";
import { idleResultOf, whyIdle } from "../plan/idle.ts";
import type { Plan } from "../plan/plan.ts";
import { explain } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import type { RunRecord } from "../task/ledger.ts";
import { type Course, drain } from "./drain.ts";
import { type Host, type Loop, withLoop } from "./loop.ts";
import { type Observation, observe } from "./observe.ts";
import { recordRun, sweepRefs } from "./record.ts";
import { StatusIssue } from "./status.ts";
import type { Worked } from "./work.ts";

export type Night = Pick<RunRecord, "result" | "why"> & { worked: Worked[]; plan: Plan | undefined };

/** One run: drains the queue, records what became of it, and pings. A fault is its result, not an exception. */
export async function run(host: Host): Promise<Night> {
  const course: Course = { worked: [], succeeded: new Set(), failed: new Map() };
  const ping = heartbeat(host.settings.heartbeatUrl, (text) => host.say(`Warning: ${text}`));
  const started = ping("start", "");
  try {
    await withLoop(host, (loop) => runLoop(loop, course));
  } catch (error) {
    // A failure to record a fault is only that fault again.
    if (course.failed.size === 0) course.failed.set("run", await redacted(host, explain(error)));
  }
  const night = nightOf(course);
  await started;
  await ping(night.result === "fault" ? "fail" : "success", night.why);
  return night;
}

export async function runLoop(loop: Loop, course: Course): Promise<void> {
  const status = new StatusIssue(loop);
  try {
    await drain(loop, course, status);
    course.succeeded.add("run");
  } catch (error) {
    if (error instanceof Interruption) course.interruption = error;
    else course.failed.set("run", explain(error));
  }
  for (const [step, message] of course.failed) course.failed.set(step, await redacted(loop, message));
  if (course.interruption) course.interruption.message = await redacted(loop, course.interruption.message);
  await course.workshop?.close();

  if (!course.seen) {
    // Without an observation, a missing ledger could be one that has yet to be rebuilt, so none is begun.
    const [ledger, snapshot] = await Promise.all([loop.store.read(), loop.github.observe({ closedPullsToo: true })]);
    status.saw(snapshot);
    if (!ledger && snapshot.pulls.length > 0) return;
  }
  const { ledger, notices } = await recordRun(loop, course, status, nightOf(course));
  // Health comes from the ledger, so a fault that another worker met makes this run red too.
  for (const { step, message } of ledger.faults) course.failed.set(step, message);
  await status.show(course.seen, ledger);
  for (const { issue, body } of notices)
    await loop.github
      .comment(issue, body)
      .catch((error) => loop.say(`Warning: #${issue} could not be told. ${explain(error)}`));
  if (!loop.signal.aborted) await sweepRefs(loop, ledger);
}

function nightOf({ failed, interruption, worked, seen }: Course): Night {
  const rest = { worked, plan: seen?.plan };
  if (failed.size > 0) return { ...rest, result: "fault", why: [...new Set(failed.values())].join("\n\n") };
  if (interruption || !seen) return { ...rest, result: "interrupted", why: interruption?.message ?? "" };
  return { ...rest, result: worked.length > 0 ? "worked" : idleResultOf(seen.plan), why: whyIdle(seen.plan) };
}

async function redacted(host: Host, text: string): Promise<string> {
  return (await import("../secrets/scanner.ts")).openScanner(() => host.settings.secrets).redact(text);
}

/** What the next run would do. It writes nothing. */
export async function lookAhead(host: Host, thorough: boolean): Promise<Observation> {
  return withLoop(host, (loop) => observe(loop, thorough));
}
