import type { Goal } from "../../contract/schema.ts";
import type { Brief } from "../record.ts";
import { clip, plural } from "../words.ts";
import { readCriteria } from "./criteria.ts";
import { visibleText, withoutInkless } from "./visible.ts";

const MOST_CHARACTERS = 400_000;

export type IssueText = { title: string; body: string; comments: readonly { author: string; body: string }[] };

/** The comments must be those of people with write access. The latest that has criteria outranks the body. */
export function briefOfIssue(issue: IssueText, goal: Pick<Goal, "stop"> & { pause?: Goal["pause"] }): Brief {
  const whole = visibleText(issue.body).trim();
  const text = clip(whole, MOST_CHARACTERS);
  const all = issue.comments
    .map(({ author, body }) => ({ author, text: visibleText(body).trim() }))
    .filter((comment) => comment.text);
  let room = MOST_CHARACTERS - text.length;
  const comments = all.toReversed().filter((comment) => {
    room -= comment.text.length;
    return room >= 0;
  });
  const cuts = [
    ...(text === whole ? [] : [`the last ${plural(whole.length - text.length, "character")} of the issue`]),
    ...(comments.length === all.length ? [] : [`the oldest ${plural(all.length - comments.length, "comment")}`]),
  ];
  const criteria =
    [whole, ...all.map((comment) => comment.text)].map(readCriteria).findLast((found) => found.length > 0) ?? [];
  return {
    title: withoutInkless(issue.title).trim(),
    text,
    comments: comments.reverse(),
    criteria,
    items: [],
    stop: goal.stop,
    pauseWhen: goal.pause?.when,
    ...(cuts.length > 0 ? { trimmed: `To fit the agent's context, it was not shown ${cuts.join(" or ")}.` } : {}),
  };
}
