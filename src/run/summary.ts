import { whyIdle } from "../plan/idle.ts";
import type { Plan } from "../plan/plan.ts";
import type { Step } from "../plan/steps.ts";
import { withoutInkless } from "../task/issue/visible.ts";
import { blocks, bullets, codeBlock, table, words } from "../task/markdown.ts";
import { clip, dollars } from "../task/words.ts";
import type { Night } from "./run.ts";

// What a run or a plan says for itself, in a terminal and in the step summary.

const MOST_SKIPS_SHOWN = 200;

function oneLine(text: string): string {
  return clip(withoutInkless(text).replace(/\s+/g, " "), 100);
}

/** `title` is kept apart, since it is someone else's text. */
export function stepWords(step: Step): { what: string; title?: string } {
  if (step.kind === "batch") return { what: `Start the next batch of ${step.opening.name}, if any items are left` };
  if (step.kind === "command") return { what: `Answer ${step.command.author} on the status issue` };
  const { task } = step;
  const verb = {
    start: "Start",
    resume: "Resume",
    judge: "Judge a person's push to",
    answer: "Answer a request about",
  }[step.kind];
  return { what: `${verb} ${task.issue ? `#${task.issue.number}` : task.id} (${task.goal})`, title: task.title };
}

function stepLine(step: Step): string {
  const { what, title } = stepWords(step);
  return title === undefined ? what : `${what}: ${oneLine(title)}`;
}

function skipLines(plan: Plan | undefined): string[] {
  return (plan?.skipped ?? []).map(({ issue, title, why }) => `Skip #${issue} (${oneLine(title)}): ${why}`);
}

export function planLines(plan: Plan): string[] {
  return [
    ...(plan.steps.length > 0 ? plan.steps.map(stepLine) : [`Idle. ${whyIdle(plan)}`]),
    ...skipLines(plan),
    ...plan.goals.map(({ name, state }) => `Goal ${name}: ${state}`),
  ];
}

function stepJson(step: Step): object {
  const { kind } = step;
  if (kind === "command") return { kind, goal: null };
  if (kind === "batch") return { kind, goal: step.opening.name };
  const { goal, id, issue, title } = step.task;
  return { kind, goal, task: id, issue: issue?.number ?? null, title };
}

export function planJson(plan: Plan): object {
  return {
    work: plan.steps.length > 0,
    workers: plan.steps.length,
    steps: plan.steps.map(stepJson),
    goals: plan.goals.map(({ name, state, why }) => ({ name, state, reason: why ?? null })),
    skipped: plan.skipped.map(({ issue, title, goal, kind, why }) => ({ issue, title, goal, kind, reason: why })),
    holds: plan.holds.map(({ kind, why }) => ({ kind, reason: why })),
  };
}

/** A fault is left to the caller, which has its own way to raise one. */
export function nightLines({ result, why, plan }: Night): string[] {
  if (result === "fault") return [];
  if (result === "interrupted") return [`Interrupted. ${why} A later run carries on.`];
  return [...skipLines(plan).slice(0, MOST_SKIPS_SHOWN), `${result === "worked" ? "Finished" : "Idle"}. ${why}`];
}

function skipSummary(plan: Plan | undefined): string | undefined {
  if (!plan?.skipped.length) return undefined;
  return blocks(
    "### Skipped",
    bullets(
      plan.skipped,
      MOST_SKIPS_SHOWN,
      ({ issue, title, why }) => `#${issue} ${words(oneLine(title))}: ${words(why)}`,
    ),
  );
}

export function planSummary(plan: Plan): string {
  const steps = bullets(plan.steps, MOST_SKIPS_SHOWN, (step) => words(stepLine(step)));
  return blocks("## nightloop: plan", steps || words(whyIdle(plan)), skipSummary(plan));
}

export function nightSummary({ result, why, worked, plan }: Night): string {
  const rows = worked.map(({ task, pull, url, headline }) => [
    `[#${pull}](${url})`,
    words(oneLine(task.title)),
    headline,
    dollars(task.spent.dollars),
  ]);
  return blocks(
    `## nightloop: ${["worked", "fault", "interrupted"].includes(result) ? result : "idle"}`,
    rows.length > 0 && table(["Pull request", "Task", "Outcome", "Cost"], rows),
    result === "fault" ? codeBlock(why) : words(why),
    result !== "fault" && skipSummary(plan),
  );
}
