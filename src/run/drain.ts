import { branchFault } from "../github/access.ts";
import { type Step, subjectOf } from "../plan/steps.ts";
import { messageOf } from "../task/fault.ts";
import type { Interruption } from "../task/interruption.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Loop } from "./loop.ts";
import { type Observation, observe } from "./observe.ts";
import { obeyCommand, type StatusIssue } from "./status.ts";
import { checkSetUp, isUnchecked, keepUp, noting, workshopOf } from "./upkeep.ts";
import type { Worked } from "./work.ts";
import type { Workshop } from "./workshop.ts";

/** A step that keeps coming back, because another run wins it or a list lags, is left for the next run. */
const MOST_TRIES = 4;

/** All that a run has come to know. It fills up as the run goes, so that nothing is lost when the run is cut short. */
export type Course = {
  first?: Observation;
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

  async function take(seen: Observation, step: Step): Promise<unknown> {
    if (step.kind === "command") return obeyCommand(loop, seen, step.command);
    if (seen.snapshot.branchInTheWay) throw branchFault();
    const onProgress = (ledger: Ledger): Promise<void> =>
      status.show(seen, ledger).catch((error) => loop.say(`The status issue was not updated: ${messageOf(error)}`));
    const claiming = { ...seen, catchUp: (ledger: Ledger): Ledger => status.claim(seen.catchUp(ledger), Date.now()) };
    // Loaded only when there is work, so that an idle run pays for none of it.
    const { work } = await import("./work.ts");
    const done = await work(loop, await workshopOf(loop, course), claiming, step, onProgress);
    if (typeof done === "object") course.worked.push(done);
    return done;
  }

  for (let isChecked = false; ; ) {
    loop.signal.throwIfAborted();
    const seen = await observe(loop, false);
    course.first ??= seen;
    course.seen = seen;
    status.saw(seen.snapshot);
    const step = seen.plan.steps.find(
      (each) => (tries.get(keyOf(each)) ?? 0) < MOST_TRIES && !(goalOf(each) && brokenGoals.has(goalOf(each))),
    );
    const isFirstWork = isUnchecked(seen.ledger) && (step?.kind === "start" || step?.kind === "batch");
    if (!isChecked && (loop.settings.isManual || isFirstWork)) {
      isChecked = true;
      if (!(await checkSetUp(loop, course, seen)))
        for (const name of Object.keys(seen.contract.goals)) brokenGoals.add(name);
      continue;
    }
    if (!step) return course.failed.size > 0 ? undefined : keepUp(loop, course, seen);
    tries.set(keyOf(step), (tries.get(keyOf(step)) ?? 0) + 1);
    // A goal may be named like one of the loop's own steps.
    const name = step.kind === "batch" ? `goal ${subjectOf(step)}` : subjectOf(step);
    if (await noting(course, name, () => take(seen, step))) continue;
    brokenGoals.add(goalOf(step));
    tries.set(keyOf(step), MOST_TRIES);
    // A request that could not be answered stays owed, as another kind of step.
    if (step.kind === "answer") brokenGoals.add(step.task.goal);
  }
}
