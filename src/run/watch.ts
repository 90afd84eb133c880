import { ALERT_LABEL, alertsAmong, problemsText, settleAlert } from "../health/watch/alert.ts";
import { diagnose } from "../health/watch/diagnose.ts";
import { lastSeen } from "../health/watch/silence.ts";
import { findLoops } from "../health/watch/workflows.ts";
import { explain } from "../task/fault.ts";
import { EMPTY_LEDGER } from "../task/ledger.ts";
import { blocks, words } from "../task/markdown.ts";
import type { Host } from "./footprint.ts";
import { withLoop } from "./loop.ts";

/** `text` is for the log, and `summary` is Markdown. */
export type Watch = { healthy: boolean; text: string; summary: string };

/** Compares the loop's schedule with its ledger, and opens or closes the alert. */
export function watch(host: Host): Promise<Watch> {
  const { GITHUB_ACTION_REPOSITORY: action, GITHUB_WORKFLOW_REF: ref = "" } = host.settings.env;
  const self = { action, workflow: /\.github\/workflows\/[^/@]+(?=@)/.exec(ref)?.[0] };
  return withLoop(host, async ({ github, store }) => {
    const [{ workflows, issues }, ledger] = await Promise.all([
      github.readWatched(ALERT_LABEL),
      store.read().then((stored) => stored ?? EMPTY_LEDGER, explain),
    ]);
    const now = Date.now();
    const alerts = alertsAmong(issues);
    const found = findLoops(workflows, self);
    const scheduled = found.loops.find(({ schedules }) => schedules.length > 0);
    const isNew = typeof ledger !== "string" && lastSeen(ledger, now) === undefined;
    const addedAt = scheduled && isNew ? await github.committedAt(scheduled.path) : undefined;
    const diagnosis = diagnose({ ...found, ledger, addedAt, isAlerting: alerts.length > 0, now });
    const { problems, note } = diagnosis;

    if (problems.length === 0) {
      await settleAlert(github, alerts, diagnosis);
      return { healthy: true, text: note, summary: blocks("## nightloop: watch", note) };
    }
    // If the issue cannot be written, the red job must still say what is wrong with the loop.
    const where = await settleAlert(github, alerts, diagnosis).then(
      (number) => `The alert is issue ${number}.`,
      (error) => `The alert issue may not have been written. ${explain(error)}`,
    );
    const lines = problems.flatMap(({ what, detail, remedy }) => [what, detail ?? [], remedy].flat());
    return {
      healthy: false,
      text: [...lines, where].join("\n"),
      summary: blocks("## nightloop: alert", problemsText(problems), words(where)),
    };
  });
}
