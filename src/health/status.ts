import { createHash } from "node:crypto";
import { dayOf, type Ledger, type RunRecord } from "../task/ledger.ts";
import { blocks, bullets, code, codeBlock, table, words } from "../task/markdown.ts";
import { isLeased, type Task } from "../task/task.ts";
import { clip, dollars, plural } from "../task/words.ts";
import { figuresOf } from "./report/figures.ts";
import { reportLines } from "./report/lines.ts";
import { BECAME } from "./report/words.ts";
import { DAY_MS, timeOf } from "./time.ts";

export const STATUS_TITLE = "nightloop status";
const MARKER = "<!-- nightloop status ";
const BROKEN = "⚠️ The loop is broken";
const LONGEST_BODY = 60_000;

/** What the planner knows. There is none when the contract could not be read. */
export type Outlook = {
  goals: { name: string; state: string; why: string | undefined; progress: string }[];
  holds: string[];
  /** `what` is the planner's words, and `title` is someone else's. */
  next: { what: string; title?: string }[];
  skipped: { issue: number; why: string }[];
  dailyDollars: number;
};

export type Status = { ledger: Ledger; outlook: Outlook | undefined; hasHeartbeat: boolean; now: number };

function section(title: string, body: string | undefined): string | undefined {
  return body && blocks(`## ${title}`, body);
}

/** The planner's words, in which this repository's issues stay links. */
function linked(text: string): string {
  return words(text).replace(/(?<= #)\u200b(?=\d)/g, "");
}

function waitingLine({ pull, progress, conflicts }: Task): string | undefined {
  if (pull === undefined || progress.at !== "settled") return undefined;
  const states = { ready: "ready for review", draft: "needs your judgement", parked: `parked: ${progress.reason}` };
  return `#${pull}: ${states[progress.outcome]}${conflicts ? ", and conflicts with the base" : ""}`;
}

function runningLine({ id, issue, progress, spent, latest }: Task): string {
  const doing =
    progress.at === "attempting"
      ? `turn ${spent.turns - (progress.asked?.spentBefore.turns ?? 0) + 1}`
      : "being judged";
  return `${issue ? `#${issue.number}` : code(id)}: ${doing}${latest ? `. The agent last said: ${words(latest)}` : ""}`;
}

function faultsText({ faults }: Ledger, most: number): string {
  const distinct = [...new Map(faults.map((fault) => [fault.message, fault])).values()].slice(0, Math.min(most, 5));
  return blocks(...distinct.map(({ since, message }) => blocks(`Since ${timeOf(since)}:`, codeBlock(message))));
}

function goalsText({ goals }: Outlook, most: number): string {
  const rows = goals
    .slice(0, most)
    .map(({ name, state, why, progress }) => [
      code(name),
      `${state}${why ? `. ${linked(why)}` : ""}`,
      words(clip(progress, most * 2)),
    ]);
  return table(["Goal", "State", "Progress"], rows);
}

function nextText({ next, holds }: Outlook, { heldSince }: Ledger, most: number): string {
  const text = blocks(
    heldSince !== undefined && `The model's provider has been holding work up since ${timeOf(heldSince)}.`,
    ...holds.slice(0, most).map(linked),
    bullets(
      next,
      Math.min(most, 10),
      ({ what, title }) => linked(what) + (title ? `: ${words(clip(title, 100))}` : ""),
    ),
  );
  return text || "Nothing is eligible.";
}

/** Issues that share a reason share a line, so that a long backlog still fits. */
function skippedText(skipped: Outlook["skipped"], most: number): string {
  const reasons = new Map<string, string[]>(skipped.map(({ why }) => [why, []]));
  for (const { issue, why } of skipped) reasons.get(why)?.push(`#${issue}`);
  return bullets([...reasons], most, ([why, issues]) => {
    const more = issues.length > most ? ` and ${issues.length - most} more` : "";
    return `${issues.slice(0, most).join(", ")}${more}: ${linked(clip(why, 1000))}`;
  });
}

/** All but the figures that every run moves, with at most `most` of anything. */
function steadyText({ ledger, outlook, hasHeartbeat, now }: Status, most: number): string {
  const open = ledger.tasks.filter((task) => !task.closed);
  const waiting = open.flatMap((task) => waitingLine(task) ?? []);
  const running = open.filter((task) => isLeased(task, now) && task.progress.at !== "settled");
  const skipped = outlook?.skipped.filter(({ issue }) => !running.some((task) => task.issue?.number === issue));
  const today = Object.values(ledger.spend[dayOf(now)] ?? {}).reduce((sum, amount) => sum + amount, 0);
  const allowed = outlook ? `, of ${dollars(outlook.dailyDollars)}` : "";
  return blocks(
    section(BROKEN, faultsText(ledger, most)),
    section("Waiting for you", bullets(waiting, most, (line) => line) || "Nothing."),
    section("Running now", bullets(running, most, runningLine) || "Nothing."),
    section("Goals", outlook && goalsText(outlook, most)),
    section("Next", outlook && nextText(outlook, ledger, most)),
    section("Skipped", skipped && skippedText(skipped, most)),
    section("Spend", `${dollars(today)} today${allowed}. ${plural(open.length, "task")} unfinished.`),
    !hasHeartbeat &&
      "**No outside monitor is set.** If Actions itself stops, nothing here can tell you. Give the action a `heartbeat-url`.",
  );
}

function lastRunLine({ at, result }: RunRecord): string {
  return `The last run, at ${timeOf(at)}, ${BECAME[result]}. Runs that change nothing above are shown only once a day.`;
}

function markerFor(text: string): string {
  return `${MARKER}${createHash("sha1").update(text).digest("hex")} -->`;
}

/** The status issue's text. Its first line holds a digest of the day and of the steady part. */
export function statusBody(status: Status): string {
  const { ledger, now } = status;
  const figures = figuresOf(ledger, now - 7 * DAY_MS, now);
  // The run that is writing this is not recorded yet, and the report would take that for a dead schedule.
  const week = figures.runs.total > 0 ? bullets(reportLines(figures), 20, (line) => line) : undefined;
  const last = ledger.runs.at(-1);
  for (let most = 4096; ; most /= 2) {
    const steady = steadyText(status, most);
    const body = blocks(
      markerFor(steady + dayOf(now) + Boolean(week)),
      steady,
      section("The last seven days", week),
      last && lastRunLine(last),
      "Comment `/nightloop pause <goal>` or `/nightloop resume <goal>` here.",
    );
    if (body.length <= LONGEST_BODY || most === 1) return body;
  }
}

/** For a fault that could not be written to the ledger, from which all the rest would come. */
export function unrecordedBody(fault: string): string {
  const text = blocks(codeBlock(clip(fault, 4000)), "The rest of this page returns when a run can be recorded.");
  return blocks(markerFor(text), section(BROKEN, text));
}

export function isStatus(body: string): boolean {
  return body.includes(MARKER);
}

export function saysTheSame(body: string, other: string): boolean {
  return body.split(/\r?\n/, 1)[0] === other.split(/\r?\n/, 1)[0];
}
