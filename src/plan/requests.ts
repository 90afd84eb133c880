import { visibleText } from "../task/issue/visible.ts";
import { isOurs } from "../task/marker.ts";
import {
  type Comment,
  type Issue,
  type IssueRef,
  type Pull,
  type Review,
  refText,
  type Snapshot,
} from "../task/snapshot.ts";
import { isParked, type Task } from "../task/task.ts";
import { isWriter, type Unknowns, unknownLogins, writtenBlockers } from "./eligibility.ts";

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
  const written = [...unheardOn(task, pull), ...(isBlocked && issue ? repliesOn(task, issue) : [])];
  const requests = written.filter(({ author }) => isWriter(author, snapshot));
  const blockers = isBlocked ? [...awaitedBy(task), ...(issue ? writtenBlockers(issue) : [])] : [];
  return {
    requests,
    cleared: isBlocked ? whyCleared(task, requests, terms, snapshot) : undefined,
    unknowns: {
      logins: unknownLogins(
        written.map(({ author }) => author),
        snapshot,
      ),
      blockers: blockers.filter((ref) => !snapshot.blockers.has(refText(ref))),
    },
  };
}

/** What was written on the issue since an agent last saw it. Nothing there is a command. */
function repliesOn(task: Task, issue: Issue): Request[] {
  return issue.comments
    .filter(({ at, body }) => at > (task.issueHeardAt ?? 0) && !isOurs(body))
    .map((comment) => ({ ...readComment(comment), kind: "reply" }));
}

function awaitedBy({ waitingOn = [] }: Task): IssueRef[] {
  return waitingOn.map((number) => ({ number }));
}

function whyCleared(task: Task, requests: Request[], terms: string, snapshot: Snapshot): string | undefined {
  if (requests.some(({ kind }) => kind === "reply")) return "A maintainer has replied.";
  const awaited = awaitedBy(task).map(refText);
  if (awaited.length > 0 && awaited.every((ref) => snapshot.blockers.get(ref) === "closed"))
    return `What it was waiting for is closed (${awaited.join(", ")}).`;
  return task.terms !== undefined && task.terms !== terms ? "The goal's contract has changed." : undefined;
}
