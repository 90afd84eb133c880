import type { Actor, Issue } from "../task/snapshot.ts";
import type { Client } from "./client.ts";

export type Page<T> = { nodes: (T | null)[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
export const PAGE = "pageInfo { hasNextPage endCursor }";

export type ActorNode = { __typename: string; login: string } | null;
export const ACTOR = "{ __typename login }";

/** An issue's lists: the arguments and fields of each, and how many of it come with the issue. */
const LISTS = {
  labels: { first: 30, args: "", fields: "name" },
  timelineItems: {
    first: 50,
    args: ", itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]",
    fields: `... on LabeledEvent { createdAt actor ${ACTOR} label { name } } ... on RenamedTitleEvent { createdAt actor ${ACTOR} }`,
  },
  userContentEdits: { first: 20, args: "", fields: `editedAt editor ${ACTOR}` },
  comments: { first: 50, args: "", fields: `author ${ACTOR} body createdAt isMinimized` },
  blockedBy: { first: 20, args: "", fields: "number state" },
  closedByPullRequestsReferences: { first: 10, args: "", fields: "number state" },
};
type ListName = keyof typeof LISTS;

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
  comments: Page<{ author: ActorNode; body: string; createdAt: string; isMinimized: boolean }>;
  blockedBy: Page<{ number: number; state: string }>;
  closedByPullRequestsReferences: Page<{ number: number; state: string }> | null;
};

function listField(name: ListName, paging: string): string {
  return `${name}(${paging}${LISTS[name].args}) { ${PAGE} nodes { ${LISTS[name].fields} } }`;
}

const LIST_NAMES = Object.keys(LISTS) as ListName[];

export const ISSUE_FIELDS = `number title body lastEditedAt editor ${ACTOR} assignees(first: 1) { totalCount } subIssuesSummary { total }
  ${LIST_NAMES.map((name) => listField(name, `first: ${LISTS[name].first}`)).join("\n  ")}`;

export function nodesOf<T>(page: Page<T> | null | undefined): T[] {
  return page?.nodes.filter((node) => node !== null) ?? [];
}

export function actorOf(node: ActorNode): Actor {
  return node?.__typename === "User" ? node.login : undefined;
}

/** Asks for `fields` of the repository. */
export async function queryRepository<T>(
  client: Client,
  fields: string,
  declared = "",
  variables = {},
): Promise<T | null> {
  const [owner, name] = client.repository.split("/");
  const query = `query($owner: String!, $name: String!${declared}) { repository(owner: $owner, name: $name) { ${fields} } }`;
  const needs = "contents, issues and pull-requests: write";
  return (await client.graphql<{ repository: T | null }>(query, { owner, name, ...variables }, { needs })).repository;
}

/** Reads the rest of any list that did not fit, since trust must not rest on part of a history. */
export async function readIssue(client: Client, node: IssueNode): Promise<Issue> {
  for (const name of LIST_NAMES) {
    const page: Page<unknown> | null = node[name];
    while (page?.pageInfo.hasNextPage) {
      const fields = `issue(number: ${node.number}) { ${listField(name, "first: 100, after: $after")} }`;
      const more = await queryRepository<{ issue: Record<ListName, Page<unknown>> | null }>(
        client,
        fields,
        ", $after: String",
        { after: page.pageInfo.endCursor },
      );
      page.nodes.push(...(more?.issue?.[name].nodes ?? []));
      page.pageInfo = more?.issue?.[name].pageInfo ?? { hasNextPage: false, endCursor: null };
    }
  }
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
    comments: nodesOf(node.comments)
      .filter((comment) => !comment.isMinimized)
      .map((comment) => ({ author: actorOf(comment.author), body: comment.body, at: Date.parse(comment.createdAt) })),
    assigned: node.assignees.totalCount > 0,
    isParent: node.subIssuesSummary.total > 0,
    openBlockers: open(node.blockedBy),
    openPulls: open(node.closedByPullRequestsReferences),
  };
}
