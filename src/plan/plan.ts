import { type Contract, type Goal, goalNamed } from "../contract/schema.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Issue, Snapshot } from "../task/snapshot.ts";
import { isLeased, newTask, type Sha, type Task } from "../task/task.ts";
import { type Answer, answerTo } from "./answer.ts";
import { isComplete, isExhausted, type Opening, openingOf, tasksOf } from "./batches.ts";
import { unheardCommands } from "./commands.ts";
import {
  type Eligibility,
  eligibility,
  type Labelling,
  labellingOf,
  type Skip,
  sameLabel,
  trust,
  type Unknowns,
} from "./eligibility.ts";
import { capHold, commandedPause, type Hold, pauseHold, slotsTaken, spendingHold, windowHold } from "./limits.ts";
import { callsOn, type Request } from "./requests.ts";
import { digest, termsOf } from "./terms.ts";

export type Step =
  | { kind: "resume" | "start"; task: Task }
  /** `head` is the PR's, as it is now. */
  | { kind: "answer"; task: Task; head: Sha; answer: Answer }
  | { kind: "judge"; task: Task; head: Sha }
  | { kind: "batch"; opening: Opening }
  /** From the status issue. */
  | { kind: "command"; command: Request };

export type Skipped = Skip & { issue: number; title: string; goal: string };

export type GoalState = {
  name: string;
  state: "active" | "paused" | "budget-limited" | "complete";
  why?: string | undefined;
};

export type Plan = {
  /** In order. */
  steps: Step[];
  skipped: Skipped[];
  goals: GoalState[];
  /** What keeps work that is otherwise ready from starting. */
  holds: Hold[];
  /** Look these up and plan again: until then, nothing that turns on them is done. */
  unknowns: Unknowns[];
  /** These would only sharpen the reason for skipping an issue that must wait anyway. */
  idleUnknowns: Unknowns[];
};

type Facts = { contract: Contract; snapshot: Snapshot; ledger: Ledger; now: number };

/** The ledger must have been reconciled with the snapshot. */
export function plan(contract: Contract, snapshot: Snapshot, ledger: Ledger, now: number): Plan {
  const facts = { contract, snapshot, ledger, now };
  const result: Plan = { steps: [], skipped: [], goals: [], holds: [], unknowns: [], idleUnknowns: [] };
  for (const command of unheardCommands(snapshot, ledger)) {
    const login = command.author ?? "";
    if (!snapshot.writers.has(login)) result.unknowns.push({ logins: [login], blockers: [] });
    else if (snapshot.writers.get(login)) result.steps.push({ kind: "command", command });
  }
  planTasks(facts, result);
  planNewWork(facts, result);
  return { ...result, holds: [...new Map(result.holds.map((hold) => [hold.why, hold])).values()] };
}

/** Interrupted tasks, then people's requests, then unjudged heads. Only a pause goes before all of them. */
function planTasks({ contract, snapshot, ledger, now }: Facts, result: Plan): void {
  const [pauses, interrupted, requests, unjudged]: [Step[], Step[], Step[], Step[]] = [[], [], [], []];
  // With no budget left, acceptance can end the run, and must not keep it from work that is free.
  const unfunded: Step[] = [];
  for (const task of ledger.tasks.filter((each) => !each.closed && !isLeased(each, now))) {
    const { progress } = task;
    const goal = goalNamed(contract, task.goal);
    const issue = snapshot.issues.find((each) => each.number === task.issue?.number);
    const pull = snapshot.pulls.find((each) => each.number === task.pull);
    const paused = commandedPause(task.goal, ledger);
    const isOwed = task.reply !== undefined || (progress.at === "settled" && !task.published);

    const calls = goal && pull && !isOwed ? callsOn(task, pull, issue, termsOf(contract, goal), snapshot) : undefined;
    if (calls && calls.unknowns.logins.length + calls.unknowns.blockers.length > 0) {
      result.unknowns.push(calls.unknowns);
      continue;
    }
    const spending = goal && spendingHold(contract, task.goal, goal, ledger, now);
    const answer = calls && answerTo(calls, task, { isPaused: paused !== undefined, spending: spending?.why });
    // Blocked work that was cleared with nobody writing to it is unasked work.
    const untimely = answer?.heard.length === 0 ? (paused ?? windowHold(contract, now)) : undefined;
    if (untimely) result.holds.push(untimely);
    else if (answer && pull) (answer.pause ? pauses : requests).push({ kind: "answer", task, head: pull.head, answer });
    else if (isOwed) interrupted.push({ kind: "resume", task });
    else if (!goal) continue;
    else if (progress.at === "judging") (spending ? unfunded : interrupted).push({ kind: "resume", task });
    else if (progress.at === "settled")
      unjudged.push(
        ...(pull && pull.head !== progress.head ? [{ kind: "judge", task, head: pull.head } as const] : []),
      );
    else {
      const held = paused ?? (progress.asked ? undefined : windowHold(contract, now)) ?? spending;
      const trusted =
        issue && !progress.asked ? trust(issue, labellingOf(issue, goal.issues ?? ""), snapshot) : undefined;
      if (held) result.holds.push(held);
      else if (trusted?.is === "unknown") result.unknowns.push(trusted.unknowns);
      else interrupted.push({ kind: "resume", task });
    }
  }
  result.steps.push(...pauses, ...interrupted, ...requests, ...unjudged, ...unfunded);
}

type Candidate = { since: number; name: string; goal: Goal } & (
  | { issue: Issue; labelling: Labelling | undefined }
  | { opening: Opening }
);

function planNewWork({ contract, snapshot, ledger, now }: Facts, result: Plan): void {
  const goalHolds = new Map<string, Hold | undefined>();
  const openings: Candidate[] = [];
  for (const [name, goal] of Object.entries(contract.goals)) {
    const held = pauseHold(name, goal, ledger, snapshot) ?? spendingHold(contract, name, goal, ledger, now);
    goalHolds.set(name, held);
    const state = held?.kind === "paused" ? "paused" : held?.kind === "budget" ? "budget-limited" : "active";
    const open = tasksOf(ledger, name).find((task) => !task.closed)?.pull;
    const why = held?.why ?? (open === undefined ? undefined : `It goes on when #${open} is merged or closed.`);
    result.goals.push(
      isComplete(contract, name, goal, ledger, now) ? { name, state: "complete" } : { name, state, why },
    );
    const opening = openingOf(contract, name, goal, ledger, now);
    // Recording that a goal is complete takes no slot and no money, so nothing holds it back.
    if (opening && isExhausted(opening, ledger)) result.steps.push({ kind: "batch", opening });
    else if (opening) openings.push({ since: opening.since, name, goal, opening });
  }

  const earlier = new Map<number | undefined, Task[]>();
  for (const task of ledger.tasks)
    if (task.issue) earlier.set(task.issue.number, [...(earlier.get(task.issue.number) ?? []), task]);
  const closed = windowHold(contract, now);
  let taken = slotsTaken(ledger);
  // Whatever has waited longest goes first, so that neither kind of goal starves the other.
  for (const candidate of [...openings, ...labelled(contract, snapshot)].sort((a, b) => a.since - b.since)) {
    const held = goalHolds.get(candidate.name) ?? closed ?? capHold(contract, taken);
    if ("opening" in candidate) {
      if (held) result.holds.push(held);
      else result.steps.push({ kind: "batch", opening: candidate.opening });
      if (!held) taken++;
      continue;
    }
    const { issue, name, goal, labelling } = candidate;
    const skip = (why: Skip): number =>
      result.skipped.push({ ...why, issue: issue.number, title: issue.title, goal: name });
    const done = history(earlier.get(issue.number) ?? [], labelling);
    const found: Eligibility = done ? { is: "skipped", skip: done } : eligibility(issue, labelling, goal, snapshot);
    if (found.is === "unknown") (held ? result.idleUnknowns : result.unknowns).push(found.unknowns);
    if (found.is === "skipped") skip(found.skip);
    else if (held) {
      result.holds.push(held);
      skip({ kind: "waiting", why: held.why });
    } else if (labelling) {
      taken++;
      // The id comes from the labelling, so that every worker names the task alike.
      const fields = {
        id: `issue-${issue.number}-${digest(labelling.at, 6)}`,
        goal: name,
        title: issue.title,
        issue: { number: issue.number, labelledAt: labelling.at },
      };
      if (found.is === "eligible")
        result.steps.push({ kind: "start", task: newTask(fields, snapshot.defaultBranch.head, now) });
    }
  }
}

/** An issue that carries the labels of two goals belongs to the first in the contract. */
function labelled(contract: Contract, snapshot: Snapshot): Candidate[] {
  const goals = Object.entries(contract.goals);
  return snapshot.issues
    .toSorted((a, b) => a.number - b.number)
    .flatMap((issue) => {
      const [name, goal] =
        goals.find(([, each]) => issue.labels.some((label) => sameLabel(label, each.issues ?? ""))) ?? [];
      const labelling = labellingOf(issue, goal?.issues ?? "");
      return name && goal ? [{ since: labelling?.at ?? 0, issue, name, goal, labelling }] : [];
    });
}

function history(tasks: Task[], labelling: Labelling | undefined): Skip | undefined {
  const open = tasks.find((task) => !task.closed);
  if (open?.pull !== undefined) return { kind: "has-pull", why: `It has an open pull request, #${open.pull}.` };
  if (open) return { kind: "in-progress", why: "An attempt at it has begun." };
  const attempted = labelling && tasks.find((task) => (task.issue?.labelledAt ?? 0) >= labelling.at);
  if (!attempted) return undefined;
  const where = attempted.pull === undefined ? "" : ` in #${attempted.pull}`;
  return { kind: "attempted", why: `It was attempted${where}. To ask again, remove the label and add it again.` };
}

/** What a step is about: a task, or a goal whose next task is not known yet. */
export function subjectOf(step: Step): string {
  if (step.kind === "command") return step.command.id;
  return step.kind === "batch" ? step.opening.name : step.task.id;
}

/** A step that a task is leased for. */
export type TaskStep = Exclude<Step, { kind: "command" }>;
