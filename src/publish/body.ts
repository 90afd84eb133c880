import type { Check, Evidence, Finding, Verdict } from "../task/evidence.ts";
import { defuse } from "../task/inert.ts";
import { markerOf } from "../task/marker.ts";
import { LEFT_OUT_PATCH, type TaskRecord } from "../task/record.ts";
import { recordRefOf, type Task } from "../task/task.ts";
import { clip, dollars, elapsed, plural, short, tail } from "../task/words.ts";
import { PARKED } from "./advice.ts";
import { blocks, bullets, code, codeBlock, details, quotation, table, words } from "./markdown.ts";

/** GitHub takes 65,536. The rest is room for redaction to lengthen it. */
const LONGEST_BODY = 60_000;

export type Judged = TaskRecord & { judged: NonNullable<TaskRecord["judged"]> };

/** How much of each long thing to show. */
type Room = { rows: number; text: number };

export type Place = {
  /** `try` has no GitHub, so its text offers only what can be done locally. */
  local: boolean;
  /** Where to find the full log, as Markdown. */
  log: string;
};

export function titleOf(task: Task): string {
  return clip(defuse(task.title.replace(/\s+/g, " ").trim()), 240) || task.id;
}

export function headlineOf({ outcome, reason }: Verdict): string {
  if (reason) return `Parked: ${PARKED[reason].headline}`;
  return outcome === "ready" ? "Ready: every check passed" : "Draft: nothing failed, but it needs your judgement";
}

/** A pure rendering of the task and its record, shortened until it fits. */
export function bodyOf(task: Task, record: Judged, place: Place): string {
  for (
    let room = { rows: 40, text: 8000 };
    ;
    room = { rows: Math.ceil(room.rows / 2), text: Math.ceil(room.text / 2) }
  ) {
    const body = blocks(
      !place.local && markerOf(task),
      verdictSection(task, record.judged.verdict, place, room),
      changeSection(record, room),
      leftOutSection(task, record, place, room),
      checksSection(record.judged.evidence, room),
      criteriaSection(record, room),
      footer(task, record, place),
    );
    if (body.length <= LONGEST_BODY) return `${body}\n`;
  }
}

function verdictSection(task: Task, verdict: Verdict, { local }: Place, room: Room): string {
  const line = ({ rule, path, line, text }: Finding): string => {
    const where = path === undefined ? "" : ` ${code(`${clip(path, 300)}${line ? `:${line}` : ""}`)}`;
    return `**${rule}**${where}: ${words(clip(text, room.text / 8))}`;
  };
  const again = task.issue ? " To start afresh, close this, then remove the issue's label and add it again." : "";
  const next = verdict.reason
    ? `${PARKED[verdict.reason].next}${local ? "" : ` The next run judges whatever you push; the agent does not try again by itself.${again}`}`
    : verdict.outcome === "draft"
      ? `Look at what is listed above${local ? "" : ". If you are content, mark this ready for review and merge it"}.`
      : "Review the change and merge it.";
  const relation = verdict.outcome === "parked" ? "For" : "Closes";
  return blocks(
    `## ${headlineOf(verdict)}`,
    bullets(verdict.findings, room.rows, line),
    `**Next:** ${next}`,
    task.issue && `${relation} #${task.issue.number}`,
  );
}

function changeSection({ account, judged: { evidence } }: Judged, room: Room): string {
  const { files } = evidence;
  const total = (key: "added" | "removed"): number => files.reduce((sum, file) => sum + file[key], 0);
  const summary = account?.summaries.at(-1);
  const list = bullets(
    files,
    room.rows,
    ({ path, from, added, removed }) =>
      `${from ? `${code(clip(from, 300))} → ` : ""}${code(clip(path, 300))} +${added} −${removed}`,
  );
  const count = `${plural(files.length, "file")}, +${total("added")} −${total("removed")}`;
  return blocks(
    "### What changed, and why",
    summary
      ? `In the agent's words, which decide nothing:\n\n${quotation(clip(summary, room.text / 2))}`
      : account && "The agent gave no account.",
    !evidence.attempt &&
      "A person has pushed to this branch. The verdict is on their commit; earlier evidence is void.",
    files.length === 0 ? "No file is changed on this branch." : files.length <= 8 ? list : details(count, list),
  );
}

function leftOutSection(
  task: Task,
  { account, brief, files, judged }: Judged,
  { local }: Place,
  room: Room,
): string | undefined {
  const patch = judged.evidence.attempt && files[LEFT_OUT_PATCH]?.toString();
  const hosts = [
    ...new Set([...(account?.refusedHosts ?? []), ...judged.evidence.verify.flatMap((check) => check.refusedHosts)]),
  ];
  const apply = `git fetch origin ${recordRefOf(task)} && git show FETCH_HEAD:${LEFT_OUT_PATCH} | git apply`;
  const parts = blocks(
    bullets(
      account?.flagged ?? [],
      room.rows,
      ({ item, reason }) => `${words(clip(item, 200))}: ${words(clip(reason, room.text / 16))}`,
    ),
    patch &&
      details(
        "The edits that were kept off the branch",
        blocks(
          codeBlock(clip(patch, room.text * 2), "diff"),
          local
            ? `The whole patch is ${code(LEFT_OUT_PATCH)}, beside the log.`
            : `To apply all of them: ${code(apply)}`,
        ),
        true,
      ),
    hosts.length > 0 &&
      `The sandbox refused these hosts, which \`sandbox.network\` can allow: ${hosts.slice(0, room.rows).map(code).join(", ")}.`,
    brief.trimmed,
  );
  return parts ? blocks("### What was left, and why", parts) : undefined;
}

function checksSection({ verify, base, size }: Evidence, room: Room): string {
  const failuresFirst = verify.toSorted((a, b) => Number(a.result === "pass") - Number(b.result === "pass"));
  const name = ({ command, item }: Check): string =>
    `${code(clip(command, 200))}${item === undefined ? "" : ` for ${code(clip(item, 200))}`}`;
  const result = (check: Check): string => {
    const mark = { pass: "✅ pass", fail: "❌ fail", "could-not-check": "⚠️ could not check" }[check.result];
    return `${mark}${check.result === "pass" ? "" : ` (${check.detail})`}${check.runs > 1 ? `, ${check.passes} of ${check.runs}` : ""}`;
  };
  const rows = failuresFirst
    .slice(0, room.rows)
    .map((check) => [name(check), result(check), code(short(check.sha)), elapsed(check.seconds)]);
  const outputs = failuresFirst
    .filter((check) => check.result !== "pass" && check.output)
    .slice(0, Math.ceil(room.rows / 8))
    .map((check, at) =>
      details(
        "From the failing output",
        blocks(name(check), codeBlock(defuse(tail(check.output, room.text / 2)))),
        at === 0,
      ),
    );
  return blocks(
    "### Checks",
    verify.length === 0
      ? "No command was run, as there is no change to check."
      : table(["Command", "Result", "Commit", "Time"], rows),
    verify.length > rows.length && `…and ${verify.length - rows.length} more in the log.`,
    ...outputs,
    verify.length > 0 &&
      `nightloop ran each in a clean sandbox. The change is ${plural(size.lines, "line")} from ${code(short(base))}, of ${size.limit} allowed.`,
  );
}

function criteriaSection({ brief }: Judged, room: Room): string {
  return blocks(
    "### What was asked",
    bullets(brief.criteria, room.rows, (text) => words(clip(text, room.text / 8))),
    `Done when: ${words(clip(brief.stop, room.text / 8))}`,
  );
}

function footer(task: Task, { account, judged }: Judged, { log }: Place): string {
  const { spent } = task;
  const facts = [
    `Goal ${code(task.goal)}`,
    account?.agent && words(clip(account.agent, 200)),
    `${plural(spent.turns, "turn")} in ${elapsed(spent.seconds)}, judged in ${elapsed(judged.seconds)}`,
    dollars(spent.dollars),
    log,
  ];
  return `---\n${facts.filter(Boolean).join(" · ")}`;
}
