import { writeFile } from "node:fs/promises";
import { reportLines } from "../health/report/lines.ts";
import { reportPage } from "../health/report/page.ts";
import { readSince } from "../health/report/since.ts";
import { readHosting } from "../run/hosting.ts";
import { report } from "../run/report.ts";
import { withoutWorkflowCommands } from "../run/workflow-commands.ts";
import { BadInput, messageOf } from "../task/fault.ts";
import { withoutInkless } from "../task/issue/visible.ts";
import { localHost, note, print, printJson } from "./local.ts";

export async function reportCommand(options: { since: string; json?: true; html?: string }): Promise<number> {
  const since = readSince(options.since, Date.now());
  const { repository, webUrl } = readHosting(process.env);
  const found = await report(localHost(note), since);
  if (options.html !== undefined) {
    await writeFile(options.html, reportPage(found, { repository, webUrl, warnings: found.warnings })).catch(
      (cause) => {
        throw new BadInput(`The page cannot be written: ${messageOf(cause)}`, {
          remedy: "Give --html the path of a file in a folder that exists.",
          cause,
        });
      },
    );
  }
  if (options.json) printJson(found);
  else
    [`${repository}, ${found.since.slice(0, 10)} to ${found.until.slice(0, 10)}`, ...reportLines(found)].forEach(print);
  const alarms = [
    ...found.warnings.map((text) => `Warning: ${text}`),
    ...found.faults.map(({ since, message }) => `A fault has stood since ${since.slice(0, 10)}: ${message}`),
  ];
  if (alarms.length > 0)
    await withoutWorkflowCommands(process.env, async () => note(withoutInkless(alarms.join("\n"))), process.stderr);
  return 0;
}
