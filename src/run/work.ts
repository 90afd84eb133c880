import { goalNamed } from "../contract/schema.ts";
import { spendingHold } from "../plan/limits.ts";
import type { TaskStep } from "../plan/steps.ts";
import { headlineOf } from "../publish/body.ts";
import { type Press, publish, retract } from "../publish/publish.ts";
import { explain } from "../task/fault.ts";
import { Interruption, Withdrawn } from "../task/interruption.ts";
import type { Judged, TaskRecord } from "../task/record.ts";
import { refText } from "../task/snapshot.ts";
import { isParked, type Outcome, type Task } from "../task/task.ts";
import { advance } from "./advance.ts";
import { recordAnswer, sendReply } from "./answer.ts";
import { loadRecord, unbriefed } from "./brief.ts";
import { type Claim, claimFor } from "./claim.ts";
import type { Lease } from "./lease.ts";
import type { TaskLog } from "./log.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { fenced, keeperOnGitHub, type OnProgress } from "./on-github.ts";
import { takeLease } from "./take-lease.ts";
import type { Workshop } from "./workshop.ts";

export type Worked = { task: Task; outcome: Outcome; headline: string; pull: number; url: string };

/** `lost`: another run got to the step first. */
export type Done = Worked | "done" | "lost";

const VERBS = {
  start: "Starting",
  batch: "Starting",
  resume: "Resuming",
  judge: "Judging a person's push to",
  answer: "Answering a request about",
};

/** All that a step needs while its task is leased. */
type Shift = {
  loop: Loop;
  workshop: Workshop;
  seen: Observation;
  press: Press;
  lease: Lease;
  log: TaskLog;
  onProgress: OnProgress;
};

/** Leases a step's task and does the step: mostly, all the way to a published verdict. */
export async function work(
  loop: Loop,
  workshop: Workshop,
  seen: Observation,
  step: TaskStep,
  onProgress: OnProgress,
): Promise<Done> {
  const claim = await claimFor(loop, workshop, seen, step);
  if (!claim) return "done";
  const lease = await takeLease(loop, seen, claim);
  if (!lease) return "lost";
  const press: Press = {
    github: fenced(loop.github, lease),
    scanner: workshop.scanner,
    defaultBranch: seen.snapshot.defaultBranch.name,
    webUrl: loop.hosting.webUrl,
  };
  let log: TaskLog | undefined;
  try {
    log = workshop.beginLog(lease.task.id);
    return await carryOut({ loop, workshop, seen, press, lease, log, onProgress }, step, claim);
  } catch (error) {
    await stopShort(error, { loop, seen, lease }, log);
    return "done";
  } finally {
    await log?.flush();
  }
}

async function carryOut(shift: Shift, step: TaskStep, claim: Claim): Promise<Done> {
  const { loop, workshop, seen, press, lease, log } = shift;
  const { id, issue, title } = lease.task;
  log.say(`${VERBS[step.kind]} ${issue ? `#${issue.number}` : id}: ${title}`);
  if (step.kind === "answer") await recordAnswer(loop, workshop, seen, lease, step);
  await takeBack(press, lease);
  if (lease.task.reply) {
    await sendReply(press.github, seen.snapshot, lease.task);
    await lease.release({ reply: undefined });
    return "done";
  }
  const saved = await loadRecord(loop, seen, lease.task, lease.task.progress.at === "attempting");
  const hasNewTerms = lease.task.terms !== claim.task.terms;
  return handOver(shift, await verdictOn(shift, hasNewTerms ? unbriefed(saved) : saved));
}

/** Publishes the verdict and lets the task go: it is now in people's hands. */
async function handOver({ loop, press, lease, log }: Shift, record: Judged): Promise<Worked> {
  const { number: pull, url } = await publish(press, lease.task, record);
  const { verdict } = record.judged;
  const waitingOn = isParked(lease.task, "blocked")
    ? (lease.task.waitingOn ?? (await openIssuesNamed(loop, lease.task, record)))
    : undefined;
  await lease.release({ pull, published: true, markedReady: verdict.outcome === "ready", waitingOn });
  log.say(`Published ${url}`);
  return { task: lease.task, outcome: verdict.outcome, headline: headlineOf(verdict), pull, url };
}

/** Lets the task go after an error. It returns if the run can go on to other work, and throws if not. */
async function stopShort(
  error: unknown,
  { loop, seen, lease }: Pick<Shift, "loop" | "seen" | "lease">,
  log: TaskLog | undefined,
): Promise<void> {
  if (error instanceof Withdrawn) {
    log?.say("Stopping: the task is paused or no longer wanted.");
    return lease.release();
  }
  const interruption = error instanceof Interruption ? error : undefined;
  log?.detail(interruption?.message ?? explain(error));
  // The first error is the one to report. A lease that cannot be released runs out by itself.
  await lease
    .release({}, (ledger) => ({ ...ledger, limitedUntil: interruption?.until ?? ledger.limitedUntil }))
    .catch(() => {});
  if (!interruption || interruption.byProvider || loop.signal.aborted) throw error;

  // What is left is a budget, and one goal's need not stop the others.
  const { contract } = seen;
  const holds = new Map(
    Object.entries(contract.goals).map(([name, goal]) => [
      name,
      spendingHold(contract, name, goal, lease.ledger, Date.now()),
    ]),
  );
  const hold = holds.get(lease.task.goal);
  if (!hold) throw error;
  if ([...holds.values()].every(Boolean)) throw new Interruption(hold.why);
  log?.say(`Stopping for now. ${hold.why}`);
}

/** A PR must not go on showing a verdict once the ledger has moved past it. */
async function takeBack(press: Press, lease: Lease): Promise<void> {
  const { pull, progress, published } = lease.task;
  if (pull === undefined || progress.at === "settled" || !published) return;
  await retract(press, { ...lease.task, pull });
  await lease.save({ task: { published: false, markedReady: false } });
}

async function verdictOn(
  { loop, workshop, seen, press, lease, log, onProgress }: Shift,
  record: TaskRecord,
): Promise<Judged> {
  const { progress } = lease.task;
  const goal = goalNamed(seen.contract, lease.task.goal);
  if (progress.at === "settled" || !goal) return record as Judged;
  const commits =
    progress.at === "attempting" ? [progress.parent, progress.asked?.merge ?? progress.parent] : [progress.head];
  const [workspace] = await Promise.all([
    workshop.workspace(seen.contract),
    loop.remote.fetchCommits([progress.base, ...commits]),
    onProgress(lease.ledger),
  ]);
  const keeper = keeperOnGitHub(loop, seen, press, lease, goal, onProgress);
  return advance(
    { keeper, workspace, goal, log, logUrl: loop.hosting.runUrl, checkpointMs: loop.leaseMs * 0.4 },
    record,
  );
}

/** The open issues that a blocked agent named. Its word only says what to watch: it takes a person to close one. */
async function openIssuesNamed({ github }: Loop, task: Task, { account }: Judged): Promise<number[]> {
  const said = [account?.summaries.at(-1), ...(account?.flagged.map(({ reason }) => reason) ?? [])].join("\n");
  const numbers = new Set([...said.matchAll(/(?<![\w/])#(\d{1,9})\b/g)].map((match) => Number(match[1])));
  const refs = [...numbers]
    .filter((number) => number !== task.issue?.number && number !== task.pull)
    .slice(0, 20)
    .map((number) => ({ number }));
  const states = await github.blockerStates(refs);
  return refs.filter((ref) => states.get(refText(ref)) === "open").map(({ number }) => number);
}
