import { visibleText } from "../task/issue/visible.ts";
import { isOurs } from "../task/marker.ts";
import { type Comment, type Issue, type Pull, type Review, refText, type Snapshot } from "../task/snapshot.ts";
import { isParked, type Task } from "../task/task.ts";
import { isWriter, type Unknowns, writtenBlockers } from "./eligibility.ts";

/** What someone wrote: a command, a review that requests changes (a `revise`), or a mere `reply`. */
export type Request = Comment & { kind: "resume" | "revise" | "recheck" | "pause" | "unknown" | "reply"; text: string };

const COMMANDS = ["resume", "revise", "recheck", "pause"] as const;

/** Only the start of a comment can be a command, as in the workflow's own test. A quotation of one is not. */
export function readComment(comment: Comment): Request {
  const text = visibleText(comment.body).trim();
  const [, word, rest = ""] = /^\/nightloop(?![\w-])\s*(\w*)[:,.]?\s*(.*)$/is.exec(text) ?? [];
  if (word === undefined) return { ...comment, kind: "reply", text };
  return { ...comment, kind: COMMANDS.find((command) => command === word.toLowerCase()) ?? "unknown", text: rest };
}

function readReview({ inline, ...review }: Review): Request {
  const remarks = inline.map(
    ({ path, line, body }) => `On ${path}${line ? `:${line}` : ""}: ${visibleText(body).trim()}`,
  );
  return {
    ...review,
    kind: "revise",
    text: [visibleText(review.body).trim(), ...remarks].filter(Boolean).join("\n\n"),
  };
}

/** What people wrote on the PR that calls for something and has not been dealt with, oldest first. */
export function unheardOn(task: Task, pull: Pull): Request[] {
  const isNew = ({ id, at, author, body }: Comment): boolean =>
    author !== undefined && !isOurs(body) && at > (task.heardUntil ?? 0) && !task.heard?.includes(id);
  return [...pull.comments.filter(isNew).map(readComment), ...pull.reviews.filter(isNew).map(readReview)]
    .filter(({ kind }) => kind !== "reply" || isParked(task, "blocked"))
    .sort((a, b) => a.at - b.at);
}

export type Calls = {
  requests: Request[];
  /** Why blocked work may go on by itself, if it may. */
  cleared: string | undefined;
  unknowns: Unknowns;
};

/** What people with write access have asked of a task, or done for it. */
export function callsOn(task: Task, pull: Pull, issue: Issue | undefined, terms: string, snapshot: Snapshot): Calls {
  const isBlocked = isParked(task, "blocked");
  const onIssue = isBlocked
    ? (issue?.comments ?? []).filter(({ at, body }) => at > (task.issueHeardAt ?? 0) && !isOurs(body))
    : [];
  const written = [
    ...unheardOn(task, pull),
    ...onIssue.map(readComment).map((each): Request => ({ ...each, kind: "reply" })),
  ];
  const waitingOn = isBlocked ? (task.waitingOn ?? []).map((number) => ({ number })) : [];
  const requests = written.filter(({ author }) => isWriter(author, snapshot));
  const cleared = [
    requests.some(({ kind }) => kind === "reply") && "A maintainer has replied.",
    waitingOn.length > 0 &&
      waitingOn.every((ref) => snapshot.blockers.get(refText(ref)) === "closed") &&
      `What it was waiting for is closed (${waitingOn.map(refText).join(", ")}).`,
    isBlocked && task.terms !== undefined && task.terms !== terms && "The goal's contract has changed.",
  ].find((why) => why !== false);
  return {
    requests,
    cleared,
    unknowns: {
      logins: written.flatMap(({ author }) => (author === undefined || snapshot.writers.has(author) ? [] : author)),
      blockers: [...waitingOn, ...(isBlocked && issue ? writtenBlockers(issue) : [])].filter(
        (ref) => !snapshot.blockers.has(refText(ref)),
      ),
    },
  };
}
