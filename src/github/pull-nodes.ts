import type { Pull, Review } from "../task/snapshot.ts";
import type { Sha } from "../task/task.ts";
import type { Client } from "./client.ts";
import {
  ACTOR,
  type ActorNode,
  actorOf,
  COMMENTS,
  type CommentNode,
  commentsOf,
  complete,
  listFields,
  nodesOf,
  type Page,
} from "./lists.ts";

/** `line` is null once later commits have changed that line. */
type RemarkNode = {
  path: string;
  line: number | null;
  originalLine: number | null;
  body: string;
  isMinimized: boolean;
};

type ReviewNode = {
  id: string;
  author: ActorNode;
  body: string;
  state: "CHANGES_REQUESTED" | "APPROVED";
  submittedAt: string;
  comments: Page<RemarkNode> & { totalCount: number };
};

export type PullNode = {
  number: number;
  state: "OPEN" | "CLOSED" | "MERGED";
  title: string;
  body: string;
  headRefName: string;
  headRefOid: Sha;
  isCrossRepository: boolean;
  createdAt: string;
  closedAt: string | null;
  mergeable?: "MERGEABLE" | "CONFLICTING" | "UNKNOWN";
  comments?: Page<CommentNode>;
  reviews?: Page<ReviewNode>;
};

const LISTS = {
  comments: COMMENTS,
  reviews: {
    first: 20,
    args: "states: [CHANGES_REQUESTED, APPROVED]",
    fields: `id author ${ACTOR} state body submittedAt comments(first: 100) { totalCount nodes { path line originalLine body isMinimized } }`,
  },
};

export const PULL_FIELDS = "number state title body headRefName headRefOid isCrossRepository createdAt closedAt";
export const WATCHED_PULL_FIELDS = `${PULL_FIELDS} mergeable ${listFields(LISTS)}`;

export async function readPullNode(client: Client, node: PullNode): Promise<Pull> {
  await complete(client, "pullRequest", node, LISTS);
  return {
    number: node.number,
    state: ({ OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const)[node.state],
    branch: node.headRefName,
    head: node.headRefOid,
    title: node.title,
    body: node.body,
    createdAt: Date.parse(node.createdAt),
    closedAt: node.closedAt === null ? undefined : Date.parse(node.closedAt),
    conflicts: { MERGEABLE: false, CONFLICTING: true, UNKNOWN: undefined }[node.mergeable ?? "UNKNOWN"],
    comments: commentsOf(node.comments),
    reviews: standing(nodesOf(node.reviews)).map(readReview),
  };
}

/** GitHub leaves a review's state as it was when its author later approves, though they no longer ask for anything. */
function standing(reviews: ReviewNode[]): ReviewNode[] {
  const approvals = reviews.filter(({ state }) => state === "APPROVED");
  return reviews.filter(
    ({ state, author, submittedAt }) =>
      state === "CHANGES_REQUESTED" &&
      !approvals.some((approval) => approval.author?.login === author?.login && approval.submittedAt > submittedAt),
  );
}

function readReview({ id, author, body, submittedAt, comments }: ReviewNode): Review {
  const inline = nodesOf(comments)
    .filter(({ isMinimized }) => !isMinimized)
    .map((remark) => ({ path: remark.path, line: remark.line ?? remark.originalLine ?? undefined, body: remark.body }));
  const unread = comments.totalCount - comments.nodes.length;
  return {
    id,
    author: actorOf(author),
    body:
      unread > 0 ? `Not shown: the last ${unread} of this review's comments. Say so in your summary.\n\n${body}` : body,
    at: Date.parse(submittedAt),
    inline,
  };
}
