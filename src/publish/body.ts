import { type Finding, isUnderWay, type Verdict } from "../task/evidence.ts";
import { defuse } from "../task/inert.ts";
import { blocks, bullets, code, codeBlock, details, quotation, words } from "../task/markdown.ts";
import { markerOf } from "../task/marker.ts";
import { type Judged, LEFT_OUT_PATCH } from "../task/record.ts";
import { recordRefOf, type Task } from "../task/task.ts";
import { clip, dollars, elapsed, plural } from "../task/words.ts";
import { acceptanceSection, type LinkTo } from "./acceptance.ts";
import { PARKED, USUAL_ASK } from "./advice.ts";
import { checksSection, placeOf, type Room } from "./evidence.ts";
import { glanceAt } from "./glance.ts";

/** GitHub takes 65,536. The rest is room for redaction to lengthen it. */
const LONGEST_BODY = 60_000;

export type Place = {
  /** `try` has no GitHub, so its text offers only what can be done locally. */
  local: boolean;
  /** Where to find the full log, as Markdown. */
  log: string;
  linkTo: LinkTo;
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
  let room: Room = { rows: 40, text: 8000 };
  for (;;) {
    const body = blocks(
      !place.local && markerOf(task),
      verdictSection(task, record, place, room),
      changeSection(record, room),
      leftOutSection(task, record, place, room),
      ...evidenceSections(record, place, room),
      footer(task, record, place),
    );
    if (body.length <= LONGEST_BODY) return `${body}\n`;
    room = { rows: Math.ceil(room.rows / 2), text: Math.ceil(room.text / 2) };
  }
}

/** What was asked comes first, unless the gate stopped the change before that could be checked. */
function evidenceSections(record: Judged, { linkTo }: Place, room: Room): string[] {
  const { evidence } = record.judged;
  const sections = [checksSection(evidence, room), acceptanceSection(record, linkTo, room)];
  return evidence.acceptance?.stage === "finished" ? sections.reverse() : sections;
}

function nextStep(task: Task, { verdict, evidence }: Judged["judged"], local: boolean): string {
  if (verdict.reason) {
    const { next, ask = USUAL_ASK } = PARKED[verdict.reason];
    return local
      ? `${next}.`
      : `${next}; the next run judges whatever you push. Or ${ask}. It does not try again unasked.`;
  }
  if (task.conflicts)
    return "This conflicts with the base. Comment `/nightloop resume` to have the base merged in and the conflict resolved.";
  if (isUnderWay(evidence.acceptance)) return "Nothing yet. This is updated when the criteria have been checked.";
  const revise = local
    ? ""
    : " To have something changed, request changes in a review or comment `/nightloop revise <request>`.";
  if (verdict.outcome === "ready") return `Review the change and merge it.${revise}`;
  return `Look at what is listed above. If you are content, ${local ? "" : "mark this ready for review and "}merge it.${revise}`;
}

function verdictSection(task: Task, { judged }: Judged, { local }: Place, room: Room): string {
  const { verdict, evidence } = judged;
  const isChecking = !verdict.reason && isUnderWay(evidence.acceptance);
  const line = ({ rule, path, line, text }: Finding): string =>
    `**${rule}**${path === undefined ? "" : ` ${placeOf({ path, line })}`}: ${words(clip(text, room.text / 8))}`;
  return blocks(
    `## ${isChecking ? "Draft: the criteria are being checked" : headlineOf(verdict)}`,
    bullets(verdict.findings, room.rows, line),
    glanceAt(evidence),
    `**Next:** ${nextStep(task, judged, local)}`,
    task.issue && `${verdict.outcome === "parked" ? "For" : "Closes"} #${task.issue.number}`,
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
    files.length === 0 && "No file is changed on this branch.",
    files.length > 8 ? details(count, list) : list,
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
    ...new Set([...(account?.refusedHosts ?? []), ...judged.evidence.verify.flatMap(({ head }) => head.refusedHosts)]),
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

function footer(task: Task, { account, judged }: Judged, { log }: Place): string {
  const { spent } = task;
  const facts = [
    `Goal ${code(task.goal)}`,
    account?.agent && words(clip(account.agent, 200)),
    `${plural(spent.turns, "turn")} in ${elapsed(spent.seconds)}, judged in ${elapsed(judged.seconds + (judged.evidence.acceptance?.seconds ?? 0))}`,
    dollars(spent.dollars),
    log,
  ];
  return `---\n${facts.filter(Boolean).join(" · ")}`;
}
