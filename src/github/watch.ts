import { Fault } from "../task/fault.ts";
import type { Client } from "./client.ts";
import { nodesOf, type Page, queryRepository } from "./lists.ts";

// What the watchdog reads. Its token cannot see pull requests.

const WORKFLOWS = ".github/workflows";

export type Labelled = { number: number; body: string; latestComment: string | undefined };
export type Watched = { workflows: { path: string; text: string }[]; issues: Labelled[] };

async function ask<T>(client: Client, fields: string): Promise<T> {
  const repository = await queryRepository<T>(client, fields, "contents: read and issues: write");
  if (repository) return repository;
  throw new Fault(`This token cannot see ${client.repository}.`, { remedy: "Grant contents: read to the job." });
}

/** The default branch's workflows and the open issues with this label, oldest first, in one query. */
export async function readWatched(client: Client, label: string): Promise<Watched> {
  const { folder, issues } = await ask<{
    folder: { entries?: { name: string; object: { text?: string | null } | null }[] } | null;
    issues: Page<{ number: number; body: string; comments: Page<{ body: string }> }>;
  }>(
    client,
    `folder: object(expression: "HEAD:${WORKFLOWS}") { ... on Tree { entries { name object { ... on Blob { text } } } } }
    issues(first: 100, states: OPEN, labels: ${JSON.stringify([label])}, orderBy: { field: CREATED_AT, direction: ASC }) {
      nodes { number body comments(last: 1) { nodes { body } } }
    }`,
  );
  return {
    workflows: (folder?.entries ?? [])
      .filter(({ name }) => /\.ya?ml$/.test(name))
      .map(({ name, object }) => ({ path: `${WORKFLOWS}/${name}`, text: object?.text ?? "" })),
    issues: nodesOf(issues).map(({ comments, ...issue }) => ({ ...issue, latestComment: nodesOf(comments)[0]?.body })),
  };
}

/** The date of the default branch's last commit to this file. */
export async function committedAt(client: Client, path: string): Promise<number | undefined> {
  const { head } = await ask<{ head: { history: Page<{ committedDate: string }> } | null }>(
    client,
    `head: object(expression: "HEAD") { ... on Commit { history(first: 1, path: ${JSON.stringify(path)}) { nodes { committedDate } } } }`,
  );
  const [commit] = nodesOf(head?.history);
  return commit && Date.parse(commit.committedDate);
}
