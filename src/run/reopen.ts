import { startOf } from "../attempt/start.ts";
import { applyPatch } from "../git/commits.ts";
import type { Repository } from "../git/repository.ts";
import { patchBetween } from "../git/trees.ts";
import type { Answer } from "../plan/answer.ts";
import type { Check, Finding, Probe } from "../task/evidence.ts";
import { type Judged, LEFT_OUT_PATCH, type TaskRecord, WORK_PATCH } from "../task/record.ts";
import type { Progress } from "../task/task.ts";
import { clip } from "../task/words.ts";

const LONGEST_FEEDBACK = 30_000;
const MOST_FILES_NAMED = 100;

function findingLine({ rule, path, line, text }: Finding): string {
  if (path === undefined) return `- ${rule}: ${text}`;
  return `- ${rule} (${path}${line ? `:${line}` : ""}): ${text}`;
}

function outputOf({ command, item, output, console = [] }: Check & Partial<Probe>): string {
  return [`\nOutput of ${command}${item ? ` for ${item}` : ""}:`, output, ...console].join("\n");
}

/** The verdict in words. It reaches an agent only here, because a person asked. */
function feedbackOf({ verdict, evidence }: Judged["judged"]): string {
  const findings = verdict.findings.map(findingLine);
  const { criteria = [], appFailure, browserTests } = evidence.acceptance ?? {};
  const checks = [
    ...evidence.verify.map(({ head }) => head),
    ...criteria.map(({ head }) => head),
    appFailure,
    browserTests,
  ];
  const failures = checks.flatMap((check) => (check && check.result !== "pass" ? outputOf(check) : []));
  const flags = (evidence.attempt?.flagged ?? []).map(({ item, reason }) => `- you flagged ${item}: ${reason}`);
  // The sandbox has no history from which to work this out.
  const files = evidence.files.slice(0, MOST_FILES_NAMED).map(({ path }) => path);
  const more = evidence.files.length > files.length ? ", and more" : "";
  const changed = `The pull request changes: ${files.join(", ") || "nothing"}${more}`;
  return clip(
    [`Outcome: ${verdict.outcome}`, changed, ...findings, ...flags, ...failures].join("\n"),
    LONGEST_FEEDBACK,
  );
}

/** The record from which a task goes on, when a person has asked for more. */
export async function reopened(
  repository: Repository,
  record: TaskRecord,
  progress: Progress,
  { recheck, attempt }: Answer,
): Promise<TaskRecord> {
  const { account, judged } = record;
  const unscripted =
    recheck && judged ? { ...judged, evidence: { ...judged.evidence, acceptance: undefined } } : judged;
  if (progress.at !== "attempting") return { ...record, judged: unscripted, stale: true };

  // What was kept off the branch is still the agent's work, and the scope may be wider now.
  const { [LEFT_OUT_PATCH]: leftOut, ...files } = record.files;
  const { commit } = await startOf(repository, progress);
  const tree = leftOut?.length ? await applyPatch(repository, commit, leftOut) : undefined;
  // Being asked about something else does not put a batch's flagged items back under `verify`.
  const keepsFlags = record.brief.items.length > 0 && (attempt?.isRevision || attempt?.merge);
  return {
    brief: record.brief,
    judged: unscripted,
    feedback: judged && feedbackOf(judged),
    account: account && {
      agent: account.agent,
      summaries: account.summaries,
      session: account.session,
      flagged: keepsFlags ? account.flagged : [],
      idleTurns: 0,
      refusedHosts: [],
      withheld: [],
    },
    files: tree === undefined ? files : { ...files, [WORK_PATCH]: await patchBetween(repository, commit, tree) },
  };
}
