import type { Sha } from "./task.ts";

/** A login. Bots and deleted accounts have none, so they are never trusted. */
export type Actor = string | undefined;

/** An issue or a PR, in this repository unless `repository` names another. */
export type IssueRef = { repository?: string | undefined; number: number };

export function refText(ref: IssueRef): string {
  return `${ref.repository ?? ""}#${ref.number}`;
}

export type Comment = { id: string; author: Actor; body: string; at: number };

/** One that requests changes. */
export type Review = Comment & { inline: { path: string; line: number | undefined; body: string }[] };

export type Issue = {
  number: number;
  title: string;
  body: string;
  labels: string[];
  labellings: { label: string; actor: Actor; at: number }[];
  /** Of the title and of the body. */
  edits: { actor: Actor; at: number }[];
  /** Oldest first, without the hidden ones. */
  comments: Comment[];
  assigned: boolean;
  isParent: boolean;
  /** GitHub's own dependencies that are still open. */
  openBlockers: number[];
  openPulls: number[];
};

export type Pull = {
  number: number;
  state: "open" | "closed" | "merged";
  branch: string;
  head: Sha;
  title: string;
  body: string;
  createdAt: number;
  closedAt: number | undefined;
  /** The rest is known only of a PR that was asked for by number. GitHub works this out lazily, so it may not know. */
  conflicts: boolean | undefined;
  comments: Comment[];
  reviews: Review[];
};

/** GitHub at one moment, as far as planning needs it. */
export type Snapshot = {
  defaultBranch: { name: string; head: Sha };
  /** GitHub gives no text for a very large file. */
  contract: { path: string; blob: Sha; text: string | undefined } | undefined;
  /** A branch named `nightloop` leaves git no room for `nightloop/<task>`. */
  branchInTheWay: boolean;
  issues: Issue[];
  pulls: Pull[];
  /** The newest issue with the status label, open or not. */
  status: { number: number; open: boolean; body: string; comments: Comment[] } | undefined;
  /** The head of each branch that was asked about, or null if it is gone. */
  branches: Map<string, Sha | null>;
  /** Looked up only when a plan turns on them. Logins are keys as GitHub gave them. */
  writers: Map<string, boolean>;
  blockers: Map<string, "open" | "closed" | "unreadable">;
};
