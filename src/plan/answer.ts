import type { Task } from "../task/task.ts";
import { clip } from "../task/words.ts";
import type { Calls, Request } from "./requests.ts";

const LONGEST_GUIDANCE = 60_000;

const HELP =
  "The commands are `/nightloop resume [guidance]`, `/nightloop revise <request>`, `/nightloop recheck` and `/nightloop pause`.";

/** All that follows from the calls on a task, taken together and in order. */
export type Answer = {
  /** Names the reply, so that it is posted once. */
  id: string;
  heard: string[];
  reply: string;
  /** Who paused the goal, or false if it was resumed. */
  pause: string | false | undefined;
  attempt: { guidance: string; isRevision: boolean; merge: boolean } | undefined;
  recheck: boolean;
};

export type Standing = {
  /** By a person's command. */
  isPaused: boolean;
  /** Why no agent may start now, whoever asks. */
  spending: string | undefined;
};

/** A task that is still under way can only be paused or let go on: the rest waits for its verdict. */
export function answerTo({ requests, cleared }: Calls, task: Task, standing: Standing): Answer | undefined {
  const taken = requests.filter(
    ({ kind, text }) =>
      task.progress.at === "settled" || kind === "pause" || kind === "unknown" || (kind === "resume" && !text),
  );
  if (taken.length === 0 && !cleared) return undefined;

  let { isPaused } = standing;
  const effects: Effect[] = cleared
    ? [{ replies: [`${cleared} The agent will carry on, with a fresh budget.`], guidance: cleared }]
    : [];
  for (const request of taken) {
    const effect = effectOf(request, task, isPaused);
    if (effect.pause !== undefined) isPaused = effect.pause !== false;
    effects.push(effect);
  }
  const guidance = effects.flatMap((effect) => effect.guidance ?? []);
  const wait = isPaused
    ? "That waits until the goal is resumed."
    : standing.spending && `Not yet: ${standing.spending}`;
  const replies = [...effects.flatMap((effect) => effect.replies), ...(guidance.length > 0 && wait ? [wait] : [])];
  return {
    id: taken.at(-1)?.id ?? `${task.id}-${task.settledAt}`,
    heard: taken.map(({ id }) => id),
    reply: [...new Set(replies)].join(" "),
    pause: effects.findLast((effect) => effect.pause !== undefined)?.pause,
    recheck: taken.some(({ kind }) => kind === "recheck"),
    attempt:
      guidance.length === 0
        ? undefined
        : {
            guidance: clip(guidance.join("\n\n"), LONGEST_GUIDANCE),
            isRevision: taken.some(({ kind, text }) => kind === "revise" && text),
            merge: Boolean(task.conflicts),
          },
  };
}

/** `guidance` sends the agent back, and tells it why. */
type Effect = { replies: string[]; pause?: Answer["pause"]; guidance?: string | undefined };

function effectOf({ kind, text, author = "" }: Request, task: Task, isPaused: boolean): Effect {
  const written = text ? `${author} wrote:\n${text}` : undefined;
  switch (kind) {
    case "pause":
      return {
        pause: author,
        replies: [`The goal ${task.goal} is paused. Comment \`/nightloop resume\`, or close this, to lift that.`],
      };
    case "recheck":
      return {
        replies: [`This will be judged again${task.issue ? ", with its acceptance checks written anew" : ""}.`],
      };
    case "unknown":
      return { replies: [`That is not a command that nightloop knows. ${HELP}`] };
    case "reply":
      return { replies: [], guidance: written };
    case "revise":
      return written
        ? { replies: ["The agent will revise this, with a fresh budget."], guidance: written }
        : { replies: [`That does not say what to change. ${HELP}`] };
    case "resume":
      return resuming(task, isPaused, written, author);
  }
}

function resuming(
  { goal, progress, conflicts }: Task,
  isPaused: boolean,
  written: string | undefined,
  by: string,
): Effect {
  const outcome = progress.at === "settled" ? progress.outcome : undefined;
  const lifted = isPaused ? [`The goal ${goal} is no longer paused.`] : [];
  const merging = outcome && conflicts ? "The base will be merged in and its conflicts resolved." : undefined;
  // On a draft, a bare `resume` that lifts a pause has done what it was written for.
  if (written || merging || outcome === "parked" || (outcome === "draft" && !isPaused))
    return {
      pause: false,
      replies: [...lifted, merging ?? "The agent will work on this again, with a fresh budget."],
      guidance: written ?? `${by} asked you to ${merging ? "resolve the conflict" : "try again"}.`,
    };
  const idle = outcome
    ? "Every check passed, so there is nothing to resume. Use `/nightloop revise <request>` to have something changed."
    : "This is already under way.";
  return { pause: false, replies: isPaused ? lifted : [idle] };
}
