import type { Actor, Comment } from "../task/snapshot.ts";
import type { Client } from "./client.ts";

export type Page<T> = { nodes: (T | null)[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
export const PAGE = "pageInfo { hasNextPage endCursor }";

export type ActorNode = { __typename: string; login: string } | null;
export const ACTOR = "{ __typename login }";

/** The lists inside an issue or a PR: the arguments and fields of each, and how many of it come with its owner. */
export type Lists = Record<string, { first: number; args?: string; fields: string }>;

export type CommentNode = { id: string; author: ActorNode; body: string; createdAt: string; isMinimized: boolean };
export const COMMENTS = { first: 50, fields: `id author ${ACTOR} body createdAt isMinimized` };

export function nodesOf<T>(page: Page<T> | null | undefined): T[] {
  return page?.nodes.filter((node) => node !== null) ?? [];
}

export function actorOf(node: ActorNode): Actor {
  return node?.__typename === "User" ? node.login : undefined;
}

export function commentsOf(page: Page<CommentNode> | undefined): Comment[] {
  return nodesOf(page)
    .filter((comment) => !comment.isMinimized)
    .map(({ id, author, body, createdAt }) => ({ id, author: actorOf(author), body, at: Date.parse(createdAt) }));
}

function listField(name: string, { args = "", fields }: Lists[string], paging: string): string {
  return `${name}(${paging} ${args}) { ${PAGE} nodes { ${fields} } }`;
}

export function listFields(lists: Lists): string {
  return Object.entries(lists)
    .map(([name, list]) => listField(name, list, `first: ${list.first}`))
    .join("\n");
}

/** Asks for `fields` of the repository. */
export async function queryRepository<T>(
  client: Client,
  fields: string,
  needs = "contents, issues and pull-requests: write",
): Promise<T | null> {
  const [owner, name] = client.repository.split("/");
  const query = `query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { ${fields} } }`;
  return (await client.graphql<{ repository: T | null }>(query, { owner, name }, { needs })).repository;
}

/** Reads the rest of any list that did not fit, since neither trust nor a request may rest on part of a history. */
export async function complete(
  client: Client,
  kind: "issue" | "pullRequest",
  node: { number: number },
  lists: Lists,
): Promise<void> {
  for (const [name, list] of Object.entries(lists)) {
    const page = (node as unknown as Record<string, Page<unknown> | null>)[name];
    while (page?.pageInfo.hasNextPage) {
      const field = listField(name, list, `first: 100, after: ${JSON.stringify(page.pageInfo.endCursor)}`);
      const reply = await queryRepository<{ owner: { more: Page<unknown> } | null }>(
        client,
        `owner: ${kind}(number: ${node.number}) { more: ${field} }`,
      );
      page.nodes.push(...(reply?.owner?.more.nodes ?? []));
      page.pageInfo = reply?.owner?.more.pageInfo ?? { hasNextPage: false, endCursor: null };
    }
  }
}
