import { DAY_MS } from "../health/faults.ts";
import { type Step, subjectOf } from "../plan/plan.ts";
import { explain, Fault, messageOf } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { type Ledger, taskIn } from "../task/ledger.ts";
import { BRANCH_PREFIX } from "../task/task.ts";
import type { Loop } from "./loop.ts";
import { type Observation, observe } from "./observe.ts";
import { obeyCommand, type StatusIssue } from "./status.ts";
import type { Worked } from "./work.ts";
import type { Workshop } from "./workshop.ts";

/** A step that keeps coming back, because another run wins it or a list lags, is left for the next run. */
const MOST_TRIES = 4;

/** All that a run has come to know. It fills up as the run goes, so that nothing is lost when the run is cut short. */
export type Course = {
  seen?: Observation | undefined;
  workshop?: Workshop;
  worked: Worked[];
  succeeded: Set<string>;
  /** Messages, by step. */
  failed: Map<string, string>;
  interruption?: Interruption;
};

function goalOf(step: Step): string | undefined {
  return step.kind === "batch"
    ? step.opening.name
    : step.kind === "command" || step.kind === "answer"
      ? undefined
      : step.task.goal;
}

function keyOf(step: Step): string {
  const detail =
    step.kind === "answer"
      ? step.answer.id
      : step.kind === "batch"
        ? step.opening.since
        : "task" in step && JSON.stringify(step.task.progress);
  return `${step.kind} ${subjectOf(step)} ${detail} ${"head" in step && step.head}`;
}

/** Observes and works until there is nothing more that it may do. */
export async function drain(loop: Loop, course: Course, status: StatusIssue): Promise<void> {
  const tries = new Map<string, number>();
  // A fault in one goal would only recur in its next task, but need not stop the others, nor people's requests.
  const brokenGoals = new Set<string | undefined>();

  /** Notes how a step of the loop ends. Gives whether it succeeded. */
  async function attempt(name: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      if ((await work()) !== "lost") course.succeeded.add(name);
      course.failed.delete(name);
      return true;
    } catch (error) {
      if (error instanceof Interruption) throw error;
      course.failed.set(name, explain(error));
      return false;
    }
  }

  // Loaded only when there is work, so that an idle run pays for none of it.
  async function workshop(): Promise<Workshop> {
    course.workshop ??= new (await import("./workshop.ts")).Workshop(loop, loop.hosting.gitUrl);
    return course.workshop;
  }

  const preflight = (seen: Observation): Promise<boolean> =>
    attempt("preflight", async () => {
      await (await import("./preflight.ts")).preflight(loop, await workshop(), seen);
      course.succeeded.add("key");
    });

  async function take(seen: Observation, step: Step): Promise<unknown> {
    if (step.kind === "command") return obeyCommand(loop, seen, step.command);
    if (seen.snapshot.branchInTheWay) {
      const name = BRANCH_PREFIX.slice(0, -1);
      throw new Fault(`A branch named ${name} exists, so git cannot make branches under ${BRANCH_PREFIX}.`, {
        remedy: `Rename or delete the branch ${name}.`,
      });
    }
    const onProgress = (ledger: Ledger): Promise<void> =>
      status.show(seen, ledger).catch((error) => loop.say(`The status issue was not updated: ${messageOf(error)}`));
    const claiming = { ...seen, catchUp: (ledger: Ledger): Ledger => status.claim(seen.catchUp(ledger), Date.now()) };
    const done = await (await import("./work.ts")).work(loop, await workshop(), claiming, step, onProgress);
    if (typeof done === "object") course.worked.push(done);
    return done;
  }

  for (let isChecked = false; ; ) {
    loop.signal.throwIfAborted();
    const seen = await observe(loop, false);
    course.seen = seen;
    status.saw(seen.snapshot);
    const step = seen.plan.steps.find(
      (each) => (tries.get(keyOf(each)) ?? 0) < MOST_TRIES && !(goalOf(each) && brokenGoals.has(goalOf(each))),
    );
    const isFirstWork = seen.ledger.preflightAt === undefined && (step?.kind === "start" || step?.kind === "batch");
    if (!isChecked && (loop.settings.isManual || isFirstWork)) {
      isChecked = true;
      if (!(await preflight(seen))) for (const name of Object.keys(seen.contract.goals)) brokenGoals.add(name);
      continue;
    }
    if (!step) break;
    tries.set(keyOf(step), (tries.get(keyOf(step)) ?? 0) + 1);
    if (await attempt(subjectOf(step), () => take(seen, step))) continue;
    brokenGoals.add(goalOf(step));
    tries.set(keyOf(step), MOST_TRIES);
    // A request that could not be answered stays owed, as another kind of step.
    if (step.kind === "answer") brokenGoals.add(step.task.goal);
  }

  const seen = course.seen as Observation;
  if (course.failed.size > 0) return;
  // No step is left that could clear these, so the whole set-up stands in for it.
  const isOrphan = (step: string): boolean =>
    !["run", "key", "provider"].includes(step) &&
    !course.succeeded.has(step) &&
    (taskIn(seen.ledger, step)?.closed !== undefined || !taskIn(seen.ledger, step));
  const orphans = seen.ledger.faults.map(({ step }) => step).filter(isOrphan);
  if (orphans.length > 0 && (course.succeeded.has("preflight") || (await preflight(seen))))
    for (const step of orphans) course.succeeded.add(step);

  if (course.worked.some(({ task }) => task.spent.dollars > 0 && task.startedAt > loop.startedAt))
    course.succeeded.add("key");
  const isDue =
    Date.now() - (seen.ledger.keyProvedAt ?? 0) >= DAY_MS || seen.ledger.faults.some(({ step }) => step === "key");
  if (isDue && "name" in seen.contract.agent && !course.succeeded.has("key") && course.failed.size === 0) {
    await attempt("key", async () => (await import("./key.ts")).proveKey(seen.contract, loop.settings));
  }
}
