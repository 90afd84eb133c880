export type Role = "admin" | "maintain" | "write" | "triage" | "read" | "none";
export type Scope = "contents" | "issues" | "pull-requests" | "statuses";
export type Access = "write" | "read" | "none";

export type Label = { id: number; name: string; color: string; description: string | null };
export type Edit = { by: string | null; at: string; body: string };

/** Text that a person or the token wrote. `edits` is oldest first; a null login is a deleted account. */
export type Writing = { id: number; author: string | null; body: string; createdAt: string; edits: Edit[] };

export type Comment = Writing & {
  /** The number of its issue or pull request. */
  on: number;
  isMinimized: boolean;
  reactions: { id: number; by: string; content: string }[];
};

export type Event = { id: number; by: string | null; at: string } & (
  | { type: "LabeledEvent" | "UnlabeledEvent"; label: string }
  | { type: "RenamedTitleEvent"; previousTitle: string; currentTitle: string }
  | { type: "ClosedEvent" | "ReopenedEvent" | "MergedEvent" | "ReadyForReviewEvent" | "ConvertToDraftEvent" }
);

type Tracked = Writing & {
  number: number;
  title: string;
  state: "open" | "closed";
  updatedAt: string;
  closedAt: string | null;
  labels: string[];
  assignees: string[];
  comments: Comment[];
  events: Event[];
};

export type Issue = Tracked & { kind: "issue"; blockedBy: number[]; subIssues: number[] };

export type Review = Writing & {
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED";
  sha: string;
  comments: (Writing & { path: string; line: number | null })[];
};

export type Pull = Tracked & {
  kind: "pull";
  head: string;
  headSha: string;
  base: string;
  baseSha: string;
  draft: boolean;
  /** The owner of the fork that holds the head, if it is not in this repository. */
  fork: string | null;
  mergedAt: string | null;
  reviews: Review[];
};

export type Item = Issue | Pull;

export type Status = {
  id: number;
  sha: string;
  context: string;
  state: string;
  description: string | null;
  targetUrl: string | null;
  createdAt: string;
};

export type Mention = { login: string; by: string | null; on: number };

export type Settings = {
  /** The one token accepted, besides an App's. Change it to revoke the one in `env`. */
  token: string;
  /** Whose token it is. A user's login makes it a personal one. */
  login: string;
  /** Serve the API where GitHub Enterprise Server does, and nowhere else. */
  enterprise?: boolean;
  permissions: Record<Scope, Access>;
  /** A token lasts `tokenMs`, and is refused for its first `lagMs`. */
  app?: { id: string; publicKey: string; tokenMs: number; lagMs?: number };
  /** Globs of the branches whose commits must be signed. It is reported, not enforced. */
  signedBranches?: string[];
  /** The same, by the older branch protection. */
  protectedSignedBranches?: string[];
  /** A ruleset's `branch_name_pattern`, on every branch. It is reported, not enforced. */
  branchNames?: { operator: string; pattern: string; negate?: boolean };
  mayBypassRules?: boolean;
  actionsMayCreatePulls: boolean;
  /** Also refuse a branch whose workflows merely differ from the default branch's. */
  refuseStaleWorkflows: boolean;
  /** Globs of branch names and file paths that no push may touch, and strings that count as secrets. */
  rules: { branches: string[]; paths: string[]; secrets: string[] };
};

export type RefUpdate = { ref: string; from: string; to: string };
export type Reply = { status: number; headers?: Record<string, string>; body?: unknown };

export type Call = {
  /** `fetch` opens a fetch or an ls-remote; `pack` is the transfer of objects that may follow. */
  kind: "rest" | "graphql" | "push" | "fetch" | "pack";
  /** `POST /pulls`, `query`, `mutation convertPullRequestToDraft`, `push refs/heads/a refs/b`, `fetch` or `pack`. */
  summary: string;
  write: boolean;
  /** The JSON sent: for GraphQL, `query` and `variables`. */
  body: Json;
  updates: RefUpdate[];
  /** What the client was told. */
  status?: number | "dropped";
  /** For a push that was carried out: whether every ref moved. */
  accepted?: boolean;
};

// biome-ignore lint/suspicious/noExplicitAny: whatever a client sent; each handler checks what GitHub checks
export type Json = Record<string, any>;
