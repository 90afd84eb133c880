import type { Issue } from "../task/snapshot.ts";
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

const LISTS = {
  labels: { first: 30, fields: "name" },
  timelineItems: {
    first: 50,
    args: "itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]",
    fields: `... on LabeledEvent { createdAt actor ${ACTOR} label { name } } ... on RenamedTitleEvent { createdAt actor ${ACTOR} }`,
  },
  userContentEdits: { first: 20, fields: `editedAt editor ${ACTOR}` },
  comments: COMMENTS,
  blockedBy: { first: 20, fields: "number state" },
  closedByPullRequestsReferences: { first: 10, fields: "number state" },
};

export type IssueNode = {
  number: number;
  title: string;
  body: string;
  lastEditedAt: string | null;
  editor: ActorNode;
  assignees: { totalCount: number };
  subIssuesSummary: { total: number };
  labels: Page<{ name: string }> | null;
  timelineItems: Page<{ createdAt: string; actor: ActorNode; label?: { name: string } }>;
  userContentEdits: Page<{ editedAt: string; editor: ActorNode }> | null;
  comments: Page<CommentNode>;
  blockedBy: Page<{ number: number; state: string }>;
  closedByPullRequestsReferences: Page<{ number: number; state: string }> | null;
};

export const ISSUE_FIELDS = `number title body lastEditedAt editor ${ACTOR} assignees(first: 1) { totalCount } subIssuesSummary { total }
  ${listFields(LISTS)}`;

export async function readIssue(client: Client, node: IssueNode): Promise<Issue> {
  await complete(client, "issue", node, LISTS);
  const events = nodesOf(node.timelineItems).map((event) => ({
    label: event.label?.name,
    actor: actorOf(event.actor),
    at: Date.parse(event.createdAt),
  }));
  const bodyEdits = [
    ...nodesOf(node.userContentEdits),
    ...(node.lastEditedAt ? [{ editedAt: node.lastEditedAt, editor: node.editor }] : []),
  ];
  const open = (page: Page<{ number: number; state: string }> | null): number[] =>
    nodesOf(page)
      .filter((each) => each.state === "OPEN")
      .map((each) => each.number);
  return {
    number: node.number,
    title: node.title,
    body: node.body,
    labels: nodesOf(node.labels).map((label) => label.name),
    labellings: events.flatMap(({ label, actor, at }) => (label === undefined ? [] : [{ label, actor, at }])),
    edits: [
      ...events.filter((event) => event.label === undefined),
      ...bodyEdits.map((edit) => ({ actor: actorOf(edit.editor), at: Date.parse(edit.editedAt) })),
    ],
    comments: commentsOf(node.comments),
    assigned: node.assignees.totalCount > 0,
    isParent: node.subIssuesSummary.total > 0,
    openBlockers: open(node.blockedBy),
    openPulls: open(node.closedByPullRequestsReferences),
  };
}
