import type { Goal } from "../contract/schema.ts";
import { group } from "../task/group.ts";
import type { Issue } from "../task/snapshot.ts";
import { newTask, type Task } from "../task/task.ts";
import { isComplete, isExhausted, type Opening, openingOf, tasksOf } from "./batches.ts";
import { eligibility, type Labelling, labellingOf, type Skip, sameLabel } from "./eligibility.ts";
import type { Facts } from "./facts.ts";
import { capHold, type Hold, slotsTaken, spendingHold, windowHold } from "./limits.ts";
import { pauseHold } from "./pauses.ts";
import type { GoalState, Part } from "./plan.ts";
import { digest } from "./terms.ts";

/** A goal, with whatever keeps all of its new work from starting. */
type HeldGoal = { name: string; goal: Goal; hold: Hold | undefined };

/** `earlier` is the tasks that the issue has had. */
type Labelled = HeldGoal & { issue: Issue; labelling: Labelling | undefined; earlier: Task[] };

type Candidate = (Labelled | (HeldGoal & { opening: Opening })) & { since: number };

/** The state of each goal, and the issues and batches that may start within the review cap. */
export function planNewWork(facts: Facts): Part[] {
  const { contract, snapshot, ledger, now } = facts;
  const goals = Object.entries(contract.goals).map(([name, goal]): HeldGoal => {
    const hold = pauseHold(name, goal, ledger, snapshot) ?? spendingHold(contract, name, goal, ledger, now);
    return { name, goal, hold };
  });
  const parts: Part[] = [{ goals: goals.map((each) => stateOf(each, facts)) }];

  const batches: Candidate[] = [];
  for (const each of goals) {
    const opening = openingOf(contract, each.name, each.goal, ledger, now);
    if (!opening) continue;
    // Recording that a goal is complete takes no slot and no money, so nothing holds it back.
    if (isExhausted(opening, ledger)) parts.push(planBatch(opening, undefined));
    else batches.push({ ...each, opening, since: opening.since });
  }

  const outsideWindow = windowHold(contract, now);
  let taken = slotsTaken(ledger);
  // Whatever has waited longest goes first, so that neither kind of goal starves the other.
  for (const candidate of [...batches, ...labelledIssues(goals, facts)].sort((a, b) => a.since - b.since)) {
    const hold = candidate.hold ?? outsideWindow ?? capHold(contract, taken);
    const part = "opening" in candidate ? planBatch(candidate.opening, hold) : planIssue(candidate, hold, facts);
    parts.push(part);
    // An issue keeps its slot while it is looked up, so that no more are looked up than could start.
    if (part.steps || part.unknowns) taken++;
  }
  return parts;
}

function stateOf({ name, goal, hold }: HeldGoal, { contract, ledger, now }: Facts): GoalState {
  if (isComplete(contract, name, goal, ledger, now)) return { name, state: "complete" };
  if (hold?.kind === "paused") return { name, state: "paused", why: hold.why };
  if (hold?.kind === "budget") return { name, state: "budget-limited", why: hold.why };
  const pull = tasksOf(ledger, name).find((task) => !task.closed)?.pull;
  const waiting = pull === undefined ? undefined : `It goes on when #${pull} is merged or closed.`;
  return { name, state: "active", why: hold?.why ?? waiting };
}

/** An issue that carries the labels of two goals belongs to the first in the contract. */
function labelledIssues(goals: HeldGoal[], { snapshot, ledger }: Facts): Candidate[] {
  const tasksByIssue = group(ledger.tasks, (task) => task.issue?.number);
  return snapshot.issues
    .toSorted((a, b) => a.number - b.number)
    .flatMap((issue) => {
      const owner = goals.find(({ goal }) => issue.labels.some((label) => sameLabel(label, goal.issues ?? "")));
      if (!owner) return [];
      const labelling = labellingOf(issue, owner.goal.issues ?? "");
      return { ...owner, issue, labelling, earlier: tasksByIssue.get(issue.number) ?? [], since: labelling?.at ?? 0 };
    });
}

function planBatch(opening: Opening, hold: Hold | undefined): Part {
  return hold ? { holds: [hold] } : { steps: [{ kind: "batch", opening }] };
}

function planIssue(labelled: Labelled, hold: Hold | undefined, { snapshot, now }: Facts): Part {
  const { name, goal, issue, labelling } = labelled;
  const skip = (why: Skip): Part => ({ skipped: [{ ...why, issue: issue.number, title: issue.title, goal: name }] });
  const tried = alreadyTried(labelled);
  if (tried) return skip(tried);
  const found = eligibility(issue, labelling, goal, snapshot);
  if (found.is === "skipped") return skip(found.skip);
  const unknowns = found.is === "unknown" ? [found.unknowns] : undefined;
  if (hold) return { ...skip({ kind: "waiting", why: hold.why }), holds: [hold], idleUnknowns: unknowns };
  if (unknowns || !labelling) return { unknowns };

  const fields = {
    // The id comes from the labelling, so that every worker names the task alike.
    id: `issue-${issue.number}-${digest(labelling.at, 6)}`,
    goal: name,
    title: issue.title,
    issue: { number: issue.number, labelledAt: labelling.at },
  };
  return { steps: [{ kind: "start", task: newTask(fields, snapshot.defaultBranch.head, now) }] };
}

function alreadyTried({ earlier, labelling }: Labelled): Skip | undefined {
  const open = earlier.find((task) => !task.closed);
  if (open?.pull !== undefined) return { kind: "has-pull", why: `It has an open pull request, #${open.pull}.` };
  if (open) return { kind: "in-progress", why: "An attempt at it has begun." };
  const attempted = labelling && earlier.find((task) => (task.issue?.labelledAt ?? 0) >= labelling.at);
  if (!attempted) return undefined;
  const where = attempted.pull === undefined ? "" : ` in #${attempted.pull}`;
  return { kind: "attempted", why: `It was attempted${where}. To ask again, remove the label and add it again.` };
}
