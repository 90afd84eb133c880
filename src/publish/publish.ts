import type { GitHub } from "../github/github.ts";
import type { PullState } from "../github/pulls.ts";
import type { Scanner } from "../secrets/scanner.ts";
import { blocks, code } from "../task/markdown.ts";
import { markerOf } from "../task/marker.ts";
import type { Judged } from "../task/record.ts";
import { branchOf, type Sha, type Task } from "../task/task.ts";
import { short } from "../task/words.ts";
import { bodyOf, titleOf } from "./body.ts";
import { isStateLabel, labelsOf } from "./labels.ts";
import { statusesOf } from "./statuses.ts";

export type Press = {
  github: GitHub;
  scanner: Scanner;
  defaultBranch: string;
  /** The repository's page. */
  webUrl: string;
};

function logLinks({ account, judged }: Judged): string {
  const attempt = account?.logUrl && `[full log](${account.logUrl})`;
  const judging = judged.logUrl && judged.logUrl !== account?.logUrl && `[log of the checks](${judged.logUrl})`;
  return [attempt, judging].filter(Boolean).join(" · ") || "The full log is on the machine that ran this.";
}

async function show({ github }: Press, pull: PullState, task: Task, body: string): Promise<void> {
  if (pull.body.trim() !== body.trim()) await github.setBody(pull.number, body);
  const labels = labelsOf(task);
  const missing = labels.filter(({ name }) => !pull.labels.includes(name));
  if (missing.length > 0) await github.addLabels(pull.number, missing);
  const outdated = pull.labels.filter((name) => isStateLabel(name) && !labels.some((label) => label.name === name));
  for (const name of outdated) await github.removeLabel(pull.number, name);
}

/** Makes the PR show the task's record. Doing it again changes nothing, so a crash anywhere in it is harmless. */
export async function publish(press: Press, task: Task, record: Judged): Promise<PullState> {
  const { github } = press;
  const { verdict, evidence } = record.judged;
  const linkTo = (path: string): string =>
    `${press.webUrl}/blob/${task.record}/${path}${path.endsWith(".png") ? "?raw=true" : ""}`;
  const body = await press.scanner.redact(bodyOf(task, record, { local: false, log: logLinks(record), linkTo }));
  const pull =
    task.pull === undefined
      ? await github.ensurePull({ head: branchOf(task), base: press.defaultBranch, title: titleOf(task), body })
      : await github.readPull(task.pull);
  if (!pull.open) return pull;
  await show(press, pull, task, body);
  for (const status of statusesOf(record)) await github.setStatus(evidence.head, status);
  return verdict.outcome === "ready" ? markReady(github, pull.number, task, evidence.head) : pull;
}

/** GitHub cannot be told "only if the head is this", so the head is read just before and just after. */
async function markReady(github: GitHub, number: number, task: Task, head: Sha): Promise<PullState> {
  let now = await github.readPull(number);
  if (now.open && now.draft && now.head === head && !task.markedReady) {
    await github.setDraft(now.id, false);
    now = await github.readPull(number);
  }
  if (now.open && !now.draft && now.head !== head) await github.setDraft(now.id, true);
  return now;
}

/** Takes back a verdict that no longer stands, before the work that will replace it begins. */
export async function retract(press: Press, task: Task & { pull: number }): Promise<void> {
  const pull = await press.github.readPull(task.pull);
  if (!pull.open) return;
  if (task.markedReady && !pull.draft) await press.github.setDraft(pull.id, true);
  const { progress } = task;
  const doing =
    progress.at === "attempting" ? "The agent is working on this again" : `Judging ${code(short(progress.head))}`;
  const body = blocks(
    markerOf(task),
    `## ${doing}`,
    "The earlier evidence is void. The new verdict will appear here.",
    task.issue && `For #${task.issue.number}`,
  );
  await show(press, pull, task, body);
}
