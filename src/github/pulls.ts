import { setTimeout as sleep } from "node:timers/promises";
import type { Sha } from "../task/task.ts";
import { type Client, PAUSES_MS, Refused, Unanswered, unless } from "./client.ts";

export type PullState = {
  number: number;
  id: string;
  url: string;
  open: boolean;
  draft: boolean;
  head: Sha;
  body: string;
  labels: string[];
};
export type Label = { name: string; color: string; description: string };
export type Status = {
  context: string;
  state: "success" | "failure" | "pending";
  description: string;
  url: string | undefined;
};

type PullJson = {
  number: number;
  node_id: string;
  html_url: string;
  state: string;
  draft?: boolean;
  head: { sha: Sha };
  body: string | null;
  labels: { name: string }[];
};

const PULLS = { needs: "pull-requests: write" };
const ISSUES = { needs: "issues: write" };

function stateOf(pull: PullJson): PullState {
  return {
    number: pull.number,
    id: pull.node_id,
    url: pull.html_url,
    open: pull.state === "open",
    draft: pull.draft ?? false,
    head: pull.head.sha,
    body: pull.body ?? "",
    labels: pull.labels.map((label) => label.name),
  };
}

export async function readPull(client: Client, number: number): Promise<PullState> {
  return stateOf(await client.rest("GET /repos/{owner}/{repo}/pulls/{number}", { number }, PULLS));
}

/** Closed ones too: a PR that a person closed must not be opened again. */
async function findPull(client: Client, branch: string): Promise<PullState | undefined> {
  const head = `${client.repository.split("/")[0]}:${branch}`;
  const [found] = await client.rest<PullJson[]>("GET /repos/{owner}/{repo}/pulls", { head, state: "all" }, PULLS);
  return found && stateOf(found);
}

/** The branch's PR, made as a draft if it has none. Every try looks first, since a failed request may have made it. */
export async function ensurePull(
  client: Client,
  wanted: { head: string; base: string; title: string; body: string },
): Promise<PullState> {
  for (let tries = 0; ; tries++) {
    const found = await findPull(client, wanted.head);
    if (found) return found;
    try {
      return stateOf(
        await client.rest("POST /repos/{owner}/{repo}/pulls", { ...wanted, draft: true }, { ...PULLS, once: true }),
      );
    } catch (error) {
      const mayExist =
        error instanceof Unanswered || (error instanceof Refused && /already exists/.test(error.message));
      if (!mayExist || tries >= PAUSES_MS.length) throw error;
      await sleep(PAUSES_MS[tries]);
    }
  }
}

export async function setBody(client: Client, number: number, body: string): Promise<void> {
  await client.rest("PATCH /repos/{owner}/{repo}/pulls/{number}", { number, body }, PULLS);
}

export async function addLabels(client: Client, number: number, labels: readonly Label[]): Promise<void> {
  for (const label of labels) {
    const existing = await client
      .rest("GET /repos/{owner}/{repo}/labels/{name}", { name: label.name }, ISSUES)
      .catch(unless(404));
    if (!existing) await client.rest("POST /repos/{owner}/{repo}/labels", label, ISSUES).catch(unless(422));
  }
  await client.rest(
    "POST /repos/{owner}/{repo}/issues/{number}/labels",
    { number, labels: labels.map((label) => label.name) },
    PULLS,
  );
}

export async function removeLabel(client: Client, number: number, name: string): Promise<void> {
  await client
    .rest("DELETE /repos/{owner}/{repo}/issues/{number}/labels/{name}", { number, name }, PULLS)
    .catch(unless(404));
}

export async function setStatus(client: Client, sha: Sha, { url, ...status }: Status): Promise<void> {
  await client.rest(
    "POST /repos/{owner}/{repo}/statuses/{sha}",
    { sha, ...status, target_url: url },
    { needs: "statuses: write" },
  );
}

export async function setDraft(client: Client, id: string, draft: boolean): Promise<void> {
  const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { pullRequest { number } } }`;
  await client.graphql(query, { id }, { needs: "contents: write and pull-requests: write" });
}
