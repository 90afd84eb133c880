import type { Sha, Task } from "../task/task.ts";
import type { Answer } from "./answer.ts";
import type { Opening } from "./batches.ts";
import type { Request } from "./requests.ts";

export type Step =
  | { kind: "resume" | "start"; task: Task }
  /** `head` is the PR's, as it is now. */
  | { kind: "answer"; task: Task; head: Sha; answer: Answer }
  | { kind: "judge"; task: Task; head: Sha }
  | { kind: "batch"; opening: Opening }
  /** From the status issue. */
  | { kind: "command"; command: Request };

/** A step that a task is leased for. */
export type TaskStep = Exclude<Step, { kind: "command" }>;

/** What a step is about: a task, or a goal whose next task is not known yet. */
export function subjectOf(step: Step): string {
  if (step.kind === "command") return step.command.id;
  return step.kind === "batch" ? step.opening.name : step.task.id;
}
