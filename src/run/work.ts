import { goalNamed } from "../contract/schema.ts";
import { readRecord } from "../ledger/records.ts";
import { briefFor } from "../plan/eligibility.ts";
import type { Step } from "../plan/plan.ts";
import { headlineOf, type Judged } from "../publish/body.ts";
import { publish } from "../publish/publish.ts";
import { explain, Fault } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { withoutInkless } from "../task/issue/visible.ts";
import type { Brief, TaskRecord } from "../task/record.ts";
import { BRANCH_PREFIX, type Outcome, type Task } from "../task/task.ts";
import { advance } from "./advance.ts";
import { type Held, takeLease } from "./lease.ts";
import type { TaskLog } from "./log.ts";
import type { Loop } from "./loop.ts";
import { lookUp, type Observation } from "./observe.ts";
import type { Workshop } from "./workshop.ts";

export type Worked = { task: Task; outcome: Outcome; headline: string; pull: number; url: string };

/** Leases a step's task and takes it to a published PR. Nothing, if another run got to it first. */
export async function work(loop: Loop, workshop: Workshop, seen: Observation, step: Step): Promise<Worked | undefined> {
  if (seen.snapshot.branchInTheWay) {
    const name = BRANCH_PREFIX.slice(0, -1);
    throw new Fault(`A branch named ${name} exists, so git cannot make branches under ${BRANCH_PREFIX}.`, {
      remedy: `Rename or delete the branch ${name}.`,
    });
  }
  const changes: Partial<Task> = { title: await workshop.scanner.redact(withoutInkless(step.task.title)) };
  if (step.kind === "judge") {
    const base = (await loop.github.mergeBase(seen.snapshot.defaultBranch.head, step.head)) ?? step.task.progress.base;
    changes.progress = { at: "judging", base, head: step.head };
  }
  const held = await takeLease(loop, seen, step, changes);
  if (!held) return undefined;

  let log: TaskLog | undefined;
  try {
    log = workshop.beginLog(held.task.id);
    const verb = { start: "Starting", resume: "Resuming", judge: "Judging a person's push to" }[step.kind];
    log.say(`${verb} ${held.task.issue ? `#${held.task.issue.number}` : held.task.id}: ${held.task.title}`);
    const record = await settle(loop, workshop, seen, step, held, log);
    const pull = await publish(loop.github, workshop.scanner, held.task, record, seen.snapshot.defaultBranch.name);
    await held.release({ pull: pull.number, published: true });
    log.say(`Published ${pull.url}`);
    const { verdict } = record.judged;
    return {
      task: held.task,
      outcome: verdict.outcome,
      headline: headlineOf(verdict),
      pull: pull.number,
      url: pull.url,
    };
  } catch (error) {
    log?.detail(error instanceof Interruption ? error.message : explain(error));
    // The first error is the one to report. A lease that cannot be released runs out by itself.
    await held.release({}, error instanceof Interruption ? error.until : undefined).catch(() => {});
    throw error;
  } finally {
    await log?.flush();
  }
}

async function settle(
  loop: Loop,
  workshop: Workshop,
  seen: Observation,
  step: Step,
  keeper: Held,
  log: TaskLog,
): Promise<Judged> {
  const { task } = keeper;
  const { progress } = task;
  const goal = goalNamed(seen.contract, task.goal);
  const stored = task.record === undefined ? undefined : await readRecord(loop.remote, task.id, task.record);
  if (progress.at === "settled" || !goal) return stored as Judged;

  const issue = seen.snapshot.issues.find((each) => each.number === task.issue?.number);
  let brief: Brief = stored?.brief ?? {
    title: task.title,
    text: "",
    comments: [],
    criteria: [],
    items: [],
    stop: goal.stop,
  };
  if (issue && progress.at === "attempting" && step.kind !== "judge") {
    await lookUp(loop, seen.snapshot, [
      { logins: issue.comments.flatMap((comment) => comment.author ?? []), blockers: [] },
    ]);
    brief = briefFor(issue, goal, seen.snapshot);
  }
  const record: TaskRecord = { files: {}, ...stored, brief };
  const [workspace] = await Promise.all([
    workshop.workspace(seen.contract),
    loop.remote.fetchCommits([progress.base, progress.at === "attempting" ? progress.parent : progress.head]),
  ]);
  return advance(
    { keeper, workspace, goal, log, logUrl: loop.hosting.runUrl, checkpointMs: loop.leaseMs * 0.4 },
    record,
  );
}
