import type { Task } from "../task/task.ts";
import { clip } from "../task/words.ts";
import type { Calls } from "./requests.ts";

const LONGEST_GUIDANCE = 60_000;

export const HELP =
  "The commands are `/nightloop resume [guidance]`, `/nightloop revise <request>`, `/nightloop recheck` and `/nightloop pause`.";

/** All that follows from the calls on a task, taken together and in order. */
export type Answer = {
  /** Names the reply, so that it is posted once. */
  id: string;
  heard: string[];
  reply: string;
  /** Who paused the goal, or false if it was resumed. */
  pause?: string | false;
  attempt?: { guidance: string; isRevision: boolean; merge: boolean };
  recheck?: true;
};

/** A task that is still under way can only be paused or let go on: the rest waits for its verdict. */
export function answerTo({ requests, cleared }: Calls, task: Task, isPaused: boolean): Answer | undefined {
  const { progress } = task;
  const isSettled = progress.at === "settled";
  const taken = requests.filter(
    ({ kind, text }) => isSettled || kind === "pause" || kind === "unknown" || (kind === "resume" && !text),
  );
  if (taken.length === 0 && !cleared) return undefined;
  const answer: Answer = {
    id: taken.at(-1)?.id ?? `${task.id}-${task.settledAt}`,
    heard: taken.map(({ id }) => id),
    reply: "",
  };
  const replies = new Set(cleared ? [`${cleared} The agent will carry on, with a fresh budget.`] : []);
  const guidance: string[] = [];
  let [works, isRevision] = [cleared !== undefined, false];

  for (const { kind, text, author = "" } of taken) {
    const paused = answer.pause === undefined ? isPaused : answer.pause !== false;
    if (kind === "pause") {
      answer.pause = author;
      replies.add(`The goal ${task.goal} is paused. Comment \`/nightloop resume\`, or close this, to lift that.`);
    } else if (kind === "recheck") {
      answer.recheck = true;
      replies.add("This will be judged again, with its acceptance checks written anew.");
    } else if (kind === "unknown" || (kind === "revise" && !text)) {
      replies.add(
        `${kind === "revise" ? "That does not say what to change." : "That is not a command that nightloop knows."} ${HELP}`,
      );
    } else {
      const isUnfinished =
        isSettled && (progress.outcome === "parked" || task.conflicts || (progress.outcome === "draft" && !paused));
      if (kind === "resume") answer.pause = false;
      if (kind === "resume" && paused) replies.add(`The goal ${task.goal} is no longer paused.`);
      if (text) guidance.push(`${author} wrote:\n${text}`);
      if (kind !== "reply" && (text || isUnfinished))
        replies.add(`The agent will ${kind === "revise" ? "revise this" : "work on this again"}, with a fresh budget.`);
      else if (kind === "resume" && !paused)
        replies.add(
          isSettled
            ? "Every check passed, so there is nothing to resume. Use `/nightloop revise <request>` to have something changed."
            : "This is already under way.",
        );
      works ||= Boolean(text || isUnfinished);
      isRevision ||= kind === "revise";
    }
  }
  if (works)
    answer.attempt = {
      guidance: clip(guidance.join("\n\n"), LONGEST_GUIDANCE),
      isRevision,
      merge: Boolean(task.conflicts),
    };
  return { ...answer, reply: [...replies].join(" ") };
}
