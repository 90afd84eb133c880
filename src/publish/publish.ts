import type { GitHub } from "../github/github.ts";
import type { Label, PullState, Status } from "../github/pulls.ts";
import type { Scanner } from "../secrets/scanner.ts";
import { type Finding, isUnderWay } from "../task/evidence.ts";
import { blocks, code } from "../task/markdown.ts";
import { markerOf } from "../task/marker.ts";
import { proofOf } from "../task/proof.ts";
import type { Judged } from "../task/record.ts";
import { branchOf, PULL_LABEL, type Task } from "../task/task.ts";
import { short } from "../task/words.ts";
import { PARKED } from "./advice.ts";
import { bodyOf, titleOf } from "./body.ts";

const PARKED_LABEL = "nightloop:parked";
const CONFLICT_LABEL = "nightloop:conflict";

export type Press = {
  github: GitHub;
  scanner: Scanner;
  defaultBranch: string;
  /** The repository's page. */
  webUrl: string;
};

function labelsOf({ progress, conflicts }: Task): Label[] {
  const reason = progress.at === "settled" ? progress.reason : undefined;
  return [
    { name: PULL_LABEL, color: "1d2d50", description: "Opened by nightloop" },
    ...(reason
      ? [
          {
            name: PARKED_LABEL,
            color: "b60205",
            description: "Something failed, and a person decides what happens next",
          },
          { name: `parked:${reason}`, color: "e99695", description: `Parked: ${PARKED[reason].headline}` },
        ]
      : []),
    ...(conflicts
      ? [
          {
            name: CONFLICT_LABEL,
            color: "fbca04",
            description: "Conflicts with the base. Comment /nightloop resume to have it resolved",
          },
        ]
      : []),
  ];
}

function logLinks({ account, judged }: Judged): string {
  const attempt = account?.logUrl && `[full log](${account.logUrl})`;
  const judging = judged.logUrl && judged.logUrl !== account?.logUrl && `[log of the checks](${judged.logUrl})`;
  return [attempt, judging].filter(Boolean).join(" · ") || "The full log is on the machine that ran this.";
}

function statusesOf({ judged: { verdict, evidence, logUrl } }: Judged): Status[] {
  const waiting = isUnderWay(evidence.acceptance)
    ? "The criteria are being checked"
    : "Nothing failed, but not everything is shown to hold";
  const status = (context: string, findings: Finding[], passed: string, isUnproved = false): Status => {
    const reason = findings.find((finding) => finding.reason)?.reason;
    if (reason) return { context, url: logUrl, state: "failure", description: `Parked: ${PARKED[reason].headline}` };
    if (findings.length > 0 || isUnproved) return { context, url: logUrl, state: "pending", description: waiting };
    return { context, url: logUrl, state: "success", description: passed };
  };
  const gate = status(
    "nightloop/gate",
    verdict.findings.filter(({ rule }) => rule !== "acceptance"),
    "Every rule of the gate passed",
    // A verdict that parks leaves the want of proof out of its findings.
    evidence.source !== undefined && !proofOf(evidence),
  );
  if (gate.state === "failure") return [gate];
  const acceptance = verdict.findings.filter(({ rule }) => rule === "acceptance");
  return [
    gate,
    status(
      "nightloop/acceptance",
      acceptance,
      evidence.acceptance ? "Every criterion's check passed" : "This goal is judged by the gate alone",
    ),
  ];
}

async function show({ github }: Press, pull: PullState, task: Task, body: string): Promise<void> {
  if (pull.body.trim() !== body.trim()) await github.setBody(pull.number, body);
  const labels = labelsOf(task);
  const missing = labels.filter(({ name }) => !pull.labels.includes(name));
  if (missing.length > 0) await github.addLabels(pull.number, missing);
  const isOurs = (name: string): boolean =>
    name === PARKED_LABEL || name === CONFLICT_LABEL || name.startsWith("parked:");
  for (const name of pull.labels)
    if (isOurs(name) && !labels.some((label) => label.name === name)) await github.removeLabel(pull.number, name);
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
  if (verdict.outcome !== "ready") return pull;

  // GitHub cannot be told "only if the head is this", so the head is read just before and just after.
  let now = await github.readPull(pull.number);
  if (now.open && now.draft && now.head === evidence.head && !task.markedReady) {
    await github.setDraft(now.id, false);
    now = await github.readPull(pull.number);
  }
  if (now.open && !now.draft && now.head !== evidence.head) await github.setDraft(now.id, true);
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
