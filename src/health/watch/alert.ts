import type { GitHub } from "../../github/github.ts";
import type { Labelled } from "../../github/watch.ts";
import { blocks, codeBlock } from "../../task/markdown.ts";
import { commentMarker } from "../../task/marker.ts";
import { clip } from "../../task/words.ts";
import type { Diagnosis, Problem } from "./diagnose.ts";

export const ALERT_LABEL = "nightloop:alert";
const MARKER = "<!-- nightloop alert -->";
const CLOSING = commentMarker("alert-closed");
const MOST_PROBLEMS = 10;

/** An issue that a person gave the label is not ours to rewrite or close. */
export function alertsAmong(issues: readonly Labelled[]): Labelled[] {
  return issues.filter(({ body }) => body.startsWith(MARKER));
}

export function problemsText(problems: readonly Problem[]): string {
  return blocks(
    ...problems
      .slice(0, MOST_PROBLEMS)
      .map(({ what, detail, remedy }) => blocks(`**${what}**`, detail && codeBlock(clip(detail, 1500)), remedy)),
  );
}

/**
 * Leaves one alert open if there is a problem, and none if not. No write is repeated after a lost reply: the job is
 * red, and the next watch sees what came of it.
 */
export async function settleAlert(
  github: GitHub,
  alerts: readonly Labelled[],
  { problems, note }: Diagnosis,
): Promise<number | undefined> {
  async function close({ number, latestComment }: Labelled, why: string): Promise<void> {
    if (!latestComment?.startsWith(CLOSING)) await github.comment(number, `${CLOSING}\n${why}`);
    await github.editIssue(number, { state: "closed" });
  }

  if (problems.length === 0) {
    for (const alert of alerts) await close(alert, `nightloop has recovered. ${note}`);
    return undefined;
  }
  const body = blocks(MARKER, problemsText(problems), "The watchdog closes this issue when the loop recovers.");
  const [oldest, ...others] = alerts;
  if (!oldest) return github.openIssue({ title: "nightloop is not working", body, labels: [ALERT_LABEL] });
  if (oldest.body !== body) await github.editIssue(oldest.number, { body });
  for (const alert of others) await close(alert, `This is the same alert as #${oldest.number}.`);
  return oldest.number;
}
