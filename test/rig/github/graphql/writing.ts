// Views of the small things that hang off an issue or a pull request.
import { found, Unimplemented } from "../errors.ts";
import { BOT, isBot, type State, urlOf } from "../state.ts";
import { findLabel } from "../tracker.ts";
import type { Comment, Event, Item, Json, Label, Review, Writing } from "../types.ts";
import { connection } from "./connection.ts";

const TIMELINE: Record<string, Event["type"]> = {
  LABELED_EVENT: "LabeledEvent",
  UNLABELED_EVENT: "UnlabeledEvent",
  RENAMED_TITLE_EVENT: "RenamedTitleEvent",
  CLOSED_EVENT: "ClosedEvent",
  REOPENED_EVENT: "ReopenedEvent",
  MERGED_EVENT: "MergedEvent",
  READY_FOR_REVIEW_EVENT: "ReadyForReviewEvent",
  CONVERT_TO_DRAFT_EVENT: "ConvertToDraftEvent",
};

export function actorView(login: string | null | undefined) {
  if (!login) return null;
  return { __typename: isBot(login) ? "Bot" : "User", login: login.replace(/\[bot\]$/, "") };
}

export const labelView = (label: Label) => ({ ...label, id: `LA_${label.id}` });
export const namedLabelView = (state: State, name: string) => labelView(found(findLabel(state, name)));

export function writingView(writing: Writing, prefix: string) {
  const latest = writing.edits.at(-1);
  return {
    id: `${prefix}_${writing.id}`,
    databaseId: writing.id,
    fullDatabaseId: `${writing.id}`,
    author: actorView(writing.author),
    viewerDidAuthor: writing.author === BOT,
    body: writing.body,
    createdAt: writing.createdAt,
    updatedAt: latest?.at ?? writing.createdAt,
    lastEditedAt: latest?.at ?? null,
    editor: actorView(latest?.by),
    userContentEdits: (args: Json) =>
      connection(writing.edits.toReversed(), args, ({ by, at, body }) => ({
        editor: actorView(by),
        editedAt: at,
        createdAt: at,
        deletedAt: null,
        diff: body,
      })),
  };
}

export function commentView(state: State, item: Item, comment: Comment) {
  return {
    ...writingView(comment, "IC"),
    url: `${urlOf(state, item)}#issuecomment-${comment.id}`,
    isMinimized: comment.isMinimized,
  };
}

export function reviewView(review: Review) {
  return {
    ...writingView(review, "PRR"),
    state: review.state,
    submittedAt: review.createdAt,
    isMinimized: false,
    commit: { oid: review.sha },
    comments: (args: Json) =>
      connection(review.comments, args, (comment) => ({
        ...writingView(comment, "PRRC"),
        path: comment.path,
        line: comment.line,
        originalLine: comment.line,
        isMinimized: false,
      })),
  };
}

export function timeline(state: State, item: Item, args: Json) {
  const types = (args.itemTypes ?? ["every type"]).map((name: string) => {
    if (!TIMELINE[name]) throw new Unimplemented(`timelineItems of ${name}`);
    return TIMELINE[name];
  });
  const events = item.events.filter((event) => types.includes(event.type));
  return connection(events, args, (event) => ({
    ...event,
    __typename: event.type,
    id: `EV_${event.id}`,
    actor: actorView(event.by),
    createdAt: event.at,
    label: "label" in event ? namedLabelView(state, event.label) : undefined,
  }));
}
