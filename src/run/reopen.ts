import { startOf } from "../attempt/start.ts";
import { applyPatch } from "../git/commits.ts";
import type { Repository } from "../git/repository.ts";
import { patchBetween } from "../git/trees.ts";
import type { Answer } from "../plan/answer.ts";
import type { Probe } from "../task/evidence.ts";
import { type Judged, LEFT_OUT_PATCH, type TaskRecord, WORK_PATCH } from "../task/record.ts";
import type { Progress } from "../task/task.ts";
import { clip } from "../task/words.ts";

const LONGEST_FEEDBACK = 30_000;

/** The verdict in words. It reaches an agent only here, because a person asked. */
function feedbackOf({ verdict, evidence }: Judged["judged"]): string {
  const findings = verdict.findings.map(
    ({ rule, path, line, text }) =>
      `- ${rule}${path === undefined ? "" : ` (${path}${line ? `:${line}` : ""})`}: ${text}`,
  );
  const { criteria = [], appFailure, browserTests } = evidence.acceptance ?? {};
  const failures = [
    ...evidence.verify.map(({ head }) => head),
    ...criteria.map(({ head }) => head),
    appFailure,
    browserTests,
  ].flatMap((check) =>
    check && check.result !== "pass"
      ? [`\nOutput of ${check.command}:\n${[check.output, ...((check as Partial<Probe>).console ?? [])].join("\n")}`]
      : [],
  );
  return clip([`Outcome: ${verdict.outcome}`, ...findings, ...failures].join("\n"), LONGEST_FEEDBACK);
}

/** The record from which a task goes on, when a person has asked for more. */
export async function reopened(
  repository: Repository,
  record: TaskRecord,
  progress: Progress,
  { recheck }: Answer,
): Promise<TaskRecord> {
  const { account, judged } = record;
  const unscripted =
    recheck && judged ? { ...judged, evidence: { ...judged.evidence, acceptance: undefined } } : judged;
  if (progress.at !== "attempting") return { ...record, judged: unscripted, stale: true };

  // What was kept off the branch is still the agent's work, and the scope may be wider now.
  const { [LEFT_OUT_PATCH]: leftOut, ...files } = record.files;
  const { commit } = await startOf(repository, progress);
  const tree = leftOut?.length ? await applyPatch(repository, commit, leftOut) : undefined;
  return {
    brief: record.brief,
    judged: unscripted,
    feedback: judged && feedbackOf(judged),
    account: account && {
      agent: account.agent,
      summaries: account.summaries,
      session: account.session,
      flagged: [],
      idleTurns: 0,
      refusedHosts: [],
      withheld: [],
    },
    files: tree === undefined ? files : { ...files, [WORK_PATCH]: await patchBetween(repository, commit, tree) },
  };
}
