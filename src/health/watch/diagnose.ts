import { messageOf } from "../../task/fault.ts";
import type { Ledger } from "../../task/ledger.ts";
import { HOUR_MS, timeOf } from "../time.ts";
import { nextSlot, type Schedule } from "./schedule.ts";
import { dueAfter, GRACE_HOURS, isOverdue, lastSeen } from "./silence.ts";
import type { LoopWorkflow } from "./workflows.ts";

/** One fault may be GitHub's bad minute. */
const FAULTS_IN_A_ROW = 2;

/** `detail` may hold other people's words. Nothing here depends on the hour, so an alert is not edited at each watch. */
export type Problem = { what: string; detail?: string; remedy: string };
/** `note` is what to say when there is no problem. */
export type Diagnosis = { problems: Problem[]; note: string };

export type Facts = {
  loops: readonly LoopWorkflow[];
  unreadable: readonly string[];
  /** Or why it cannot be read. */
  ledger: Ledger | string;
  /** When the loop's workflow was last committed. It matters only until the first run. */
  addedAt: number | undefined;
  isAlerting: boolean;
  now: number;
};

const REVIVE =
  "Look at the loop's workflow in the Actions tab. Enable it if it is disabled (a public repository loses its " +
  "schedules after 60 days without activity). If its runs are red, their logs say why. If they are green, see that " +
  "the step that runs nightloop is not skipped when there is no work. Then start a run by hand.";

export function diagnose(facts: Facts): Diagnosis {
  const { loops, ledger, addedAt, isAlerting, now } = facts;
  const broken = scheduleProblem(facts);
  if (typeof ledger === "string") {
    const lost = { what: "The ledger cannot be read.", detail: ledger, remedy: "No run can work until it can." };
    return { problems: [broken ?? [], lost].flat(), note: "" };
  }
  const faults = faultProblems(ledger, now);
  if (broken) return { problems: [broken, ...faults], note: "" };

  const seen = lastSeen(ledger, now);
  const schedules = loops.flatMap((loop) => loop.schedules);
  const due = dueAfter(schedules, seen, addedAt);
  const last = seen === undefined ? "No run has been recorded yet." : `The loop last ran at ${timeOf(seen)}.`;
  // A commit to the workflow moves `addedAt`, but only a run is a recovery.
  const isUnproved = isAlerting && seen === undefined;
  const isLate = due !== undefined && isOverdue(due, now);
  if (due !== undefined && !isLate && !isUnproved) {
    const deadline = timeOf(due + GRACE_HOURS * HOUR_MS);
    return { problems: faults, note: `${last} A run must come by ${deadline}.` };
  }
  const missed = !isLate ? "" : `A run was due at ${timeOf(due)}, and none came within ${GRACE_HOURS} hours. `;
  const detail = loops.flatMap(({ path, schedules }) => schedules.map((each) => shown(path, each))).join("\n");
  return { problems: [{ what: missed + last, detail, remedy: REVIVE }, ...faults], note: "" };
}

function scheduleProblem({ loops, unreadable, now }: Facts): Problem | undefined {
  const entries = loops.flatMap(({ path, schedules }) => schedules.map((schedule) => ({ path, schedule })));
  let fires = false;
  for (const { path, schedule } of entries) {
    try {
      if (nextSlot([schedule], now) !== undefined) fires = true;
    } catch (error) {
      const detail = `${shown(path, schedule)}\n${messageOf(error)}`;
      return { what: "The loop's schedule cannot be read.", detail, remedy: "Correct the cron or its timezone." };
    }
  }
  if (fires) return undefined;
  if (loops.length > 0) {
    const detail = loops.map(({ path }) => path).join("\n");
    return {
      what: "The loop's workflow has no schedule that will fire.",
      detail,
      remedy: "Give it a cron under on.schedule.",
    };
  }
  if (unreadable.length > 0)
    return { what: "The loop's workflow cannot be read.", detail: unreadable.join("\n"), remedy: "Correct its YAML." };
  return {
    what: "No workflow on the default branch runs nightloop.",
    remedy: "Restore the loop's workflow or, if it was meant to go, delete the watchdog's too.",
  };
}

function faultProblems({ runs, faults }: Ledger, now: number): Problem[] {
  const remedy = "Mend the cause, then start a run by hand.";
  const latest = runs.toSorted((a, b) => a.at - b.at).slice(-FAULTS_IN_A_ROW);
  const isFailing = latest.length > 0 && latest.every(({ result }) => result === "fault");
  const standing = faults.filter(({ since }) => isFailing || isOverdue(since, now));
  if (isFailing && standing.length === 0)
    return [{ what: "The loop's latest runs all ended in a fault.", detail: latest.at(-1)?.why, remedy }];
  return standing.map(({ since, message }) => ({
    what: `A fault has stood since ${timeOf(since)}.`,
    detail: message,
    remedy,
  }));
}

function shown(path: string, { cron, timezone }: Schedule): string {
  return `${path}: ${cron} (${timezone})`;
}
