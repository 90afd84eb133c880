import { type Step, subjectOf } from "../plan/steps.ts";
import { messageOf } from "../task/fault.ts";
import type { Interruption } from "../task/interruption.ts";
import type { Ledger } from "../task/ledger.ts";
import { branchFault } from "../task/task.ts";
import { obeyCommand } from "./command.ts";
import type { Loop } from "./loop.ts";
import { type Observation, observe } from "./observe.ts";
import type { StatusIssue } from "./status.ts";
import { Tries } from "./tries.ts";
import { checkSetUp, isUnchecked, keepUp, noting, workshopOf } from "./upkeep.ts";
import type { Done, Worked } from "./work.ts";
import type { Workshop } from "./workshop.ts";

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

/** Observes and works until there is nothing more that it may do. */
export async function drain(loop: Loop, course: Course, status: StatusIssue): Promise<void> {
  const tries = new Tries();
  let isSetUpChecked = false;
  for (;;) {
    loop.signal.throwIfAborted();
    const seen = await observe(loop, false);
    course.first ??= seen;
    course.seen = seen;
    status.saw(seen.snapshot);
    const step = seen.plan.steps.find((each) => tries.allow(each));

    const isNewWork = step?.kind === "start" || step?.kind === "batch";
    if (!isSetUpChecked && (loop.settings.isManual || (isNewWork && isUnchecked(seen.ledger)))) {
      isSetUpChecked = true;
      const isSound = await checkSetUp(loop, course, seen);
      if (!isSound) tries.giveUpGoals(Object.keys(seen.contract.goals));
    } else if (step) {
      tries.count(step);
      const isSound = await noting(course, nameOf(step), () => take(loop, course, status, seen, step));
      if (!isSound) tries.giveUp(step);
    } else {
      if (course.failed.size === 0) await keepUp(loop, course, seen);
      return;
    }
  }
}

/** What a fault in this step stands under. A goal may be named like one of the loop's own steps. */
function nameOf(step: Step): string {
  return step.kind === "batch" ? `goal ${subjectOf(step)}` : subjectOf(step);
}

async function take(loop: Loop, course: Course, status: StatusIssue, seen: Observation, step: Step): Promise<Done> {
  if (step.kind === "command") return obeyCommand(loop, seen, step.command);
  if (seen.snapshot.branchInTheWay) throw branchFault();
  const onProgress = (ledger: Ledger): Promise<void> =>
    status.show(seen, ledger).catch((error) => loop.say(`The status issue was not updated: ${messageOf(error)}`));
  // The claim to make the status issue rides on the lease's swap.
  const claiming = { ...seen, catchUp: (ledger: Ledger): Ledger => status.claim(seen.catchUp(ledger), Date.now()) };
  // Loaded only when there is work, so that an idle run pays for none of it.
  const { work } = await import("./work.ts");
  const done = await work(loop, await workshopOf(loop, course), claiming, step, onProgress);
  if (typeof done === "object") course.worked.push(done);
  return done;
}
