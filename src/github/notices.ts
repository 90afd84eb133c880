import type { Client } from "./client.ts";

// Issues and comments that nightloop writes. None of these is repeated blindly: their callers look for them first.

const ISSUES = { needs: "issues: write" };
/** A run's claim to make the status issue has five minutes left at least. After that, another run may have made it. */
export const OPENING_PATIENCE_MS = 4 * 60_000;

export async function comment(client: Client, number: number, body: string): Promise<void> {
  await client.rest("POST /repos/{owner}/{repo}/issues/{number}/comments", { number, body }, { ...ISSUES, once: true });
}

/** GitHub makes the label if it is missing. */
export async function openIssue(
  client: Client,
  issue: { title: string; body: string; labels: string[] },
): Promise<number> {
  const call = { ...ISSUES, once: true, patienceMs: OPENING_PATIENCE_MS };
  return (await client.rest<{ number: number }>("POST /repos/{owner}/{repo}/issues", issue, call)).number;
}

export async function editIssue(
  client: Client,
  number: number,
  changes: { body?: string; state?: "open" | "closed" },
): Promise<void> {
  await client.rest("PATCH /repos/{owner}/{repo}/issues/{number}", { number, ...changes }, ISSUES);
}
