import { createHash } from "node:crypto";
import { defuse } from "../task/inert.ts";
import { dayOf, type Ledger, type RunRecord } from "../task/ledger.ts";
import { blocks, bullets, code, codeBlock, table, words } from "../task/markdown.ts";
import { isLeased, type Task } from "../task/task.ts";
import { clip, dollars, plural } from "../task/words.ts";
import { DAY_MS } from "./faults.ts";
import { figuresOf } from "./report/figures.ts";
import { reportLines } from "./report/lines.ts";

export const STATUS_TITLE = "nightloop status";
const LONGEST_BODY = 60_000;

/** What the planner knows. There is none when the contract could not be read. */
export type Outlook = {
  goals: { name: string; state: string; why: string | undefined; progress: string }[];
  next: string[];
  skipped: { issue: number; why: string }[];
  dailyDollars: number;
};

export type Status = { ledger: Ledger; outlook: Outlook | undefined; hasHeartbeat: boolean; now: number };

function timeOf(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

function waitingLine({ pull, progress, conflicts }: Task): string {
  const state =
    progress.at !== "settled"
      ? ""
      : { ready: "ready for review", draft: "needs your judgement", parked: `parked: ${progress.reason}` }[
          progress.outcome
        ];
  return `#${pull}: ${state}${conflicts ? ", and conflicts with the base" : ""}`;
}

function runningLine({ id, issue, progress, spent, latest }: Task): string {
  const doing =
    progress.at === "attempting"
      ? `turn ${spent.turns - (progress.asked?.spentBefore.turns ?? 0) + 1}`
      : "being judged";
  return `${issue ? `#${issue.number}` : code(id)}: ${doing}${latest ? `. The agent last said: ${words(latest)}` : ""}`;
}

function lastRunLine(run: RunRecord | undefined): string | undefined {
  return (
    run &&
    `The last run was at ${timeOf(run.at)}: ${run.result.replace("-", " ")}. A run that changes nothing above is shown here only once a day.`
  );
}

/** The status issue's text. Its first line holds a digest of all but the figures that every run moves. */
export function statusBody({ ledger, outlook, hasHeartbeat, now }: Status): string {
  const open = ledger.tasks.filter((task) => !task.closed);
  const waiting = open.filter((task) => task.pull !== undefined && task.progress.at === "settled");
  const running = open.filter((task) => isLeased(task, now) && task.progress.at !== "settled");
  const today = Object.values(ledger.spend[dayOf(now)] ?? {}).reduce((sum, amount) => sum + amount, 0);
  const section = (title: string, body: string | false | undefined): string | undefined =>
    body ? blocks(`## ${title}`, body) : undefined;

  for (let most = 1000; ; most = Math.ceil(most / 2)) {
    // Issues that share a reason share a line, so that a long backlog still fits.
    const reasons = new Map<string, number[]>();
    for (const { issue, why } of outlook?.skipped ?? [])
      reasons
        .set(why, reasons.get(why) ?? [])
        .get(why)
        ?.push(issue);
    const skips = bullets([...reasons], most, ([why, issues]) => {
      const more = issues.length > most ? ` and ${issues.length - most} more` : "";
      return `${issues
        .slice(0, most)
        .map((issue) => `#${issue}`)
        .join(", ")}${more}: ${words(why)}`;
    });
    const steady = blocks(
      section(
        "⚠️ The loop is broken",
        blocks(
          ...[...new Map(ledger.faults.map((fault) => [fault.message, fault])).values()]
            .slice(0, Math.min(most, 5))
            .map(({ since, message }) => blocks(`Since ${timeOf(since)}:`, codeBlock(defuse(message)))),
        ),
      ),
      section("Waiting for you", bullets(waiting, most, waitingLine) || "Nothing."),
      section("Running now", bullets(running, most, runningLine)),
      outlook &&
        section(
          "Goals",
          table(
            ["Goal", "State", "Progress"],
            outlook.goals
              .slice(0, most)
              .map(({ name, state, why, progress }) => [
                code(name),
                `${state}${why ? `. ${words(why)}` : ""}`,
                words(clip(progress, most * 2)),
              ]),
          ),
        ),
      outlook && section("Next", bullets(outlook.next, Math.min(most, 10), words)),
      section("Skipped", skips),
      section(
        "Spend",
        `${dollars(today)} today${outlook ? `, of ${dollars(outlook.dailyDollars)}` : ""}. ${plural(open.length, "task")} unfinished.`,
      ),
      !hasHeartbeat &&
        "**No outside monitor is set.** If Actions itself stops, nothing here can tell you. Give the action a `heartbeat-url`.",
      "Comment `/nightloop pause <goal>` or `/nightloop resume <goal>` here.",
    );
    const digest = createHash("sha1")
      .update(steady + dayOf(now))
      .digest("hex");
    const week = bullets(reportLines(figuresOf(ledger, now - 7 * DAY_MS, now)), 20, (line) => line);
    const body = blocks(
      `<!-- nightloop status ${digest} -->`,
      steady,
      section("The last seven days", week),
      lastRunLine(ledger.runs.at(-1)),
    );
    if (body.length <= LONGEST_BODY) return body;
  }
}

export function saysTheSame(body: string, other: string): boolean {
  return body.split(/\r?\n/, 1)[0] === other.split(/\r?\n/, 1)[0];
}
