import { orphansOf } from "../health/faults.ts";
import { DAY_MS } from "../health/time.ts";
import { explain } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Course } from "./drain.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import type { Workshop } from "./workshop.ts";

// The checks that a run makes of the loop itself, and when each is due. Their code is loaded only then.

/** Notes how a step of the loop ends. One that was `lost` to another run, or to an outage, has shown nothing. */
export async function noting(course: Course, step: string, work: () => Promise<unknown>): Promise<boolean> {
  try {
    if ((await work()) !== "lost") course.succeeded.add(step);
    course.failed.delete(step);
    return true;
  } catch (error) {
    if (error instanceof Interruption) throw error;
    course.failed.set(step, explain(error));
    return false;
  }
}

export async function workshopOf(loop: Loop, course: Course): Promise<Workshop> {
  course.workshop ??= new (await import("./workshop.ts")).Workshop(loop, loop.hosting.gitUrl);
  return course.workshop;
}

function stands({ faults }: Ledger, name: string): boolean {
  return faults.some(({ step }) => step === name);
}

/** Nothing new is begun on a set-up that has never passed, or that last failed. */
export function isUnchecked(ledger: Ledger): boolean {
  return ledger.preflightAt === undefined || stands(ledger, "preflight");
}

export function checkSetUp(loop: Loop, course: Course, seen: Observation): Promise<boolean> {
  return noting(course, "preflight", async () => {
    const { preflight } = await import("./preflight.ts");
    if ((await preflight(loop, await workshopOf(loop, course), seen)).isKeyProved) course.succeeded.add("key");
  });
}

/** For a run that met no fault and has no work left. */
export async function keepUp(loop: Loop, course: Course, seen: Observation): Promise<void> {
  const { succeeded, worked } = course;
  // No step is left that could clear these, so the whole set-up stands in for it.
  const orphans = orphansOf(seen.ledger).filter((step) => !succeeded.has(step));
  if (orphans.length > 0 && !succeeded.has("preflight") && !(await checkSetUp(loop, course, seen))) return;
  for (const step of orphans) succeeded.add(step);

  const hasSpent = worked.some(({ task }) => task.spent.dollars > 0 && task.startedAt > loop.startedAt);
  if (hasSpent && !stands(seen.ledger, "key")) succeeded.add("key");
  const isDue = Date.now() - (seen.ledger.keyProvedAt ?? 0) >= DAY_MS || stands(seen.ledger, "key");
  if (!isDue || succeeded.has("key") || succeeded.has("preflight")) return;
  await noting(course, "key", async () => {
    const { proveKeys } = await import("./key.ts");
    return (await proveKeys(seen.contract, loop.settings, loop.say)) || "lost";
  });
}
