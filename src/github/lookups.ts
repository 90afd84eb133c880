import { type IssueRef, refText, type Snapshot } from "../task/snapshot.ts";
import type { Sha } from "../task/task.ts";
import { type Client, unless } from "./client.ts";

/** By the permission itself: `authorAssociation` is not one, and people with triage access can label. */
export async function canWrite(client: Client, username: string): Promise<boolean> {
  const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
  const reply = await client
    .rest<{ permission: string }>(route, { username }, { needs: "metadata: read" })
    .catch(unless(404));
  return reply?.permission === "write" || reply?.permission === "admin";
}

type Target = { issueOrPullRequest: { issue?: string; pull?: string } | null } | null;
const REFS_PER_QUERY = 500;

function stateOf(target: Target | undefined): "open" | "closed" | "unreadable" {
  const found = target?.issueOrPullRequest;
  if (!found) return "unreadable";
  return (found.issue ?? found.pull) === "OPEN" ? "open" : "closed";
}

export async function blockerStates(client: Client, refs: readonly IssueRef[]): Promise<Snapshot["blockers"]> {
  const states: Snapshot["blockers"] = new Map();
  for (let start = 0; start < refs.length; start += REFS_PER_QUERY) {
    const batch = refs.slice(start, start + REFS_PER_QUERY);
    const fields = batch.map((ref, at) => {
      const [owner, name] = (ref.repository ?? client.repository).split("/").map((part) => JSON.stringify(part));
      const state = "... on Issue { issue: state } ... on PullRequest { pull: state }";
      return `ref${at}: repository(owner: ${owner}, name: ${name}) { issueOrPullRequest(number: ${ref.number}) { ${state} } }`;
    });
    const reply = await client.graphql<Record<string, Target>>(
      `query { ${fields.join("\n")} }`,
      {},
      { needs: "issues: write" },
    );
    for (const [at, ref] of batch.entries()) states.set(refText(ref), stateOf(reply[`ref${at}`]));
  }
  return states;
}

/** Asked of GitHub, because our history is shallow. Nothing, if the two share no history. */
export async function mergeBase(client: Client, base: Sha, head: Sha): Promise<Sha | undefined> {
  const route = "GET /repos/{owner}/{repo}/compare/{base}...{head}";
  const reply = await client
    .rest<{ merge_base_commit: { sha: Sha } }>(route, { base, head, per_page: 1 }, { needs: "contents: write" })
    .catch(unless(404));
  return reply?.merge_base_commit.sha;
}
