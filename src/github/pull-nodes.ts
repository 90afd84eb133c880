import type { Pull } from "../task/snapshot.ts";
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

type ReviewNode = {
  id: string;
  author: ActorNode;
  body: string;
  submittedAt: string;
  comments: Page<{ path: string; line: number | null; body: string }>;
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
    args: "states: [CHANGES_REQUESTED]",
    fields: `id author ${ACTOR} body submittedAt comments(first: 100) { nodes { path line body } }`,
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
    reviews: nodesOf(node.reviews).map(({ id, author, body, submittedAt, comments }) => ({
      id,
      author: actorOf(author),
      body,
      at: Date.parse(submittedAt),
      inline: nodesOf(comments).map((comment) => ({ ...comment, line: comment.line ?? undefined })),
    })),
  };
}
