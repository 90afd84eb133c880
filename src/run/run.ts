import { heartbeat } from "../health/heartbeat.ts";
import { idleResultOf, whyIdle } from "../plan/idle.ts";
import type { Plan } from "../plan/plan.ts";
import { explain } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import type { RunRecord } from "../task/ledger.ts";
import { type Course, drain } from "./drain.ts";
import type { Host } from "./footprint.ts";
import { type Loop, withLoop } from "./loop.ts";
import { type Observation, observe } from "./observe.ts";
import { postNotices, recordRun, sweepRefs } from "./record.ts";
import { heartbeatUrlOf, redacted, secretsOf } from "./settings.ts";
import { StatusIssue } from "./status.ts";
import type { Worked } from "./work.ts";

export type Night = Pick<RunRecord, "result" | "why"> & { worked: Worked[]; plan: Plan | undefined };

/** One run: drains the queue, records what became of it, and pings. A fault is its result, not an exception. */
export async function run(host: Host): Promise<Night> {
  const { settings, say } = host;
  const course: Course = { worked: [], succeeded: new Set(), failed: new Map() };
  const ping = heartbeat(settings.heartbeatUrl, settings.env, (text) => say(`Warning: ${text}`));
  const started = ping("start", "");
  let stop: Loop["stop"] | undefined;
  // Clean-up goes on beside the work, and an error there must end the run as any other does: recorded, and pinged.
  const stray = (error: unknown): void => {
    fail(course, error);
    stop?.(new Interruption("The run met a fault."));
  };
  process.on("uncaughtException", stray);
  try {
    await withLoop(host, (loop) => {
      stop = loop.stop;
      return runLoop(loop, course);
    });
  } catch (error) {
    fail(course, error);
  }
  await redact(course, settings.secrets);
  const night = nightOf(course);
  await started;
  await ping(night.result === "fault" ? "fail" : "success", night.why);
  process.off("uncaughtException", stray);
  return night;
}

/** For what must succeed before a run can begin. If it does not, no run will ping, so the monitor is told here. */
export async function beforeRun<T>(env: NodeJS.ProcessEnv, say: Host["say"], work: () => Promise<T>): Promise<T> {
  const ping = heartbeat(heartbeatUrlOf(env), env, (text) => say(`Warning: ${text}`));
  try {
    return await work();
  } catch (error) {
    await ping("start", "");
    await ping("fail", await redacted(secretsOf(env), explain(error)));
    throw error;
  }
}

export async function runLoop(loop: Loop, course: Course): Promise<void> {
  const status = new StatusIssue(loop);
  try {
    await drain(loop, course, status).finally(() => course.workshop?.close());
    course.succeeded.add("run");
  } catch (error) {
    if (error instanceof Interruption) course.interruption = error;
    else course.failed.set("run", explain(error));
  }
  await redact(course, loop.settings.secrets);

  const recorded = await recordRun(loop, course, status, nightOf(course)).catch((error) => fail(course, error));
  // The job's red mark and the ping remain if this cannot be written either.
  if (!recorded) return status.showUnrecorded(nightOf(course).why).catch(() => {});
  const { ledger, notices } = recorded;
  // Health comes from the ledger, so a fault that another worker met makes this run red too.
  for (const { step, message } of ledger.faults) course.failed.set(step, message);
  await postNotices(loop, notices);
  await status.show(course.seen, ledger);
  if (!loop.signal.aborted) await sweepRefs(loop, ledger);
}

/** An error that follows a fault is most often that fault again, so only the first is told. */
function fail({ failed }: Course, error: unknown): undefined {
  if (failed.size === 0) failed.set("run", explain(error));
}

async function redact({ failed, interruption }: Course, secrets: readonly string[]): Promise<void> {
  for (const [step, message] of failed) failed.set(step, await redacted(secrets, message));
  if (interruption) interruption.message = await redacted(secrets, interruption.message);
}

function nightOf({ failed, interruption, worked, seen }: Course): Night {
  const rest = { worked, plan: seen?.plan };
  if (failed.size > 0) return { ...rest, result: "fault", why: [...new Set(failed.values())].join("\n\n") };
  if (interruption || !seen) return { ...rest, result: "interrupted", why: interruption?.message ?? "" };
  return { ...rest, result: worked.length > 0 ? "worked" : idleResultOf(seen.plan), why: whyIdle(seen.plan) };
}

/** What the next run would do. It writes nothing. */
export async function lookAhead(host: Host, thorough: boolean): Promise<Observation> {
  return withLoop(host, (loop) => observe(loop, thorough));
}
