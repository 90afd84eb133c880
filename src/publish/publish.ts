import type { GitHub } from "../github/github.ts";
import type { Label, PullState } from "../github/pulls.ts";
import type { Scanner } from "../secrets/scanner.ts";
import type { Verdict } from "../task/evidence.ts";
import { branchOf, PULL_LABEL, type Task } from "../task/task.ts";
import { PARKED } from "./advice.ts";
import { bodyOf, headlineOf, type Judged, titleOf } from "./body.ts";

const PARKED_LABEL = "nightloop:parked";

function labelsOf({ reason }: Verdict): Label[] {
  const ours = { name: PULL_LABEL, color: "1d2d50", description: "Opened by nightloop" };
  if (!reason) return [ours];
  return [
    ours,
    { name: PARKED_LABEL, color: "b60205", description: "Something failed, and a person decides what happens next" },
    { name: `parked:${reason}`, color: "e99695", description: `Parked: ${PARKED[reason].headline}` },
  ];
}

function logLinks({ account, judged }: Judged): string {
  const attempt = account?.logUrl && `[full log](${account.logUrl})`;
  const judging = judged.logUrl && judged.logUrl !== account?.logUrl && `[log of the checks](${judged.logUrl})`;
  return [attempt, judging].filter(Boolean).join(" · ") || "The full log is on the machine that ran this.";
}

/** Makes the PR show the task's record. Doing it again changes nothing, so a crash anywhere in it is harmless. */
export async function publish(
  github: GitHub,
  scanner: Scanner,
  task: Task,
  record: Judged,
  defaultBranch: string,
): Promise<PullState> {
  const { verdict, evidence, logUrl } = record.judged;
  const body = await scanner.redact(bodyOf(task, record, { local: false, log: logLinks(record) }));
  const pull =
    task.pull === undefined
      ? await github.ensurePull({ head: branchOf(task), base: defaultBranch, title: titleOf(task), body })
      : await github.readPull(task.pull);
  if (!pull.open) return pull;
  if (pull.body.trim() !== body.trim()) await github.setBody(pull.number, body);

  const labels = labelsOf(verdict);
  const missing = labels.filter(({ name }) => !pull.labels.includes(name));
  if (missing.length > 0) await github.addLabels(pull.number, missing);
  const stale = pull.labels.filter(
    (name) => (name === PARKED_LABEL || name.startsWith("parked:")) && !labels.some((label) => label.name === name),
  );
  for (const name of stale) await github.removeLabel(pull.number, name);

  const gate = verdict.findings.filter((finding) => finding.rule !== "acceptance");
  const state = gate.some((finding) => finding.reason) ? "failure" : gate.length > 0 ? "pending" : "success";
  const description = state === "success" ? "Every rule of the gate passed" : headlineOf(verdict);
  await github.setStatus(evidence.head, { context: "nightloop/gate", state, description, url: logUrl });
  if (verdict.outcome === "parked" && !pull.draft) await github.setDraft(pull.id, true);
  return pull;
}
