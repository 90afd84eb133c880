import { type Step, subjectOf, type TaskStep } from "../plan/steps.ts";

/** A step that keeps coming back, because another run wins it or a list lags, is left for the next run. */
const MOST_TRIES = 4;

/** What one run has tried, so that it ends even when a step stays in the plan. */
export class Tries {
  readonly #counts = new Map<string, number>();
  /** A fault in one goal would only recur in its next task, but need not stop the others. */
  readonly #brokenGoals = new Set<string>();

  allow(step: Step): boolean {
    if (this.#countOf(step) >= MOST_TRIES) return false;
    // People are answered whatever is broken.
    if (step.kind === "command" || step.kind === "answer") return true;
    return !this.#brokenGoals.has(goalOf(step));
  }

  count(step: Step): void {
    this.#counts.set(keyOf(step), this.#countOf(step) + 1);
  }

  /** A failed answer breaks its goal too, since the reply stays owed and comes back as a step to resume. */
  giveUp(step: Step): void {
    this.#counts.set(keyOf(step), MOST_TRIES);
    if (step.kind !== "command") this.#brokenGoals.add(goalOf(step));
  }

  giveUpGoals(names: readonly string[]): void {
    for (const name of names) this.#brokenGoals.add(name);
  }

  #countOf(step: Step): number {
    return this.#counts.get(keyOf(step)) ?? 0;
  }
}

function goalOf(step: TaskStep): string {
  return step.kind === "batch" ? step.opening.name : step.task.goal;
}

/** A step counts as a new one once its subject has moved on. */
function keyOf(step: Step): string {
  return JSON.stringify([step.kind, subjectOf(step), ...positionOf(step)]);
}

function positionOf(step: Step): unknown[] {
  switch (step.kind) {
    case "command":
      return [];
    case "batch":
      return [step.opening.since];
    case "answer":
      return [step.answer.id, step.head];
    case "judge":
      return [step.task.progress, step.head];
    case "start":
    case "resume":
      return [step.task.progress];
  }
}
