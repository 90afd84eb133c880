import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { bridge, endStragglers, runCommand } from "./command.ts";
import { junitReports } from "./junit.ts";
import { applyCheckpoint, lay, settleIndex } from "./lay.ts";
import { CAPTURE, type Command, type Job, JUNIT, OUT, STARTED, SURVEY } from "./protocol.ts";
import { scrub } from "./scrub.ts";

/** Gives the command's exit code. */
export async function perform(job: Job): Promise<number> {
  if (job.lay) lay(job.lay);
  if (job.patch) applyCheckpoint();
  for (const [path, content] of Object.entries(job.files ?? {})) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  await Promise.all((job.bridges ?? []).map(bridge));
  writeFileSync(1, STARTED);
  const started = Date.now();
  const code = job.run ? await runAfterReset(job.run) : 0;
  if (code === 0 && job.scrub?.length) scrub(job.scrub);
  if (code === 0 && job.settle) await settleIndex();
  if (job.junit) writeFileSync(`${OUT}/${JUNIT}`, JSON.stringify(junitReports(started)));
  if (job.survey) writeFileSync(`${OUT}/${SURVEY}`, JSON.stringify((await import("./edits.ts")).survey(started)));
  if (job.capture) {
    const { capture, saveConversation } = await import("./capture.ts");
    try {
      if (job.run) endStragglers();
      capture();
      if (job.capture.conversations) saveConversation(job.capture.conversations);
    } catch (error) {
      // The command's own exit code must stand. The host tries again in a sandbox of its own.
      if (!job.run) throw error;
      rmSync(`${OUT}/${CAPTURE}`, { force: true, recursive: true });
    }
  }
  return code;
}

async function runAfterReset(run: Command): Promise<number> {
  const reset = run.before === undefined ? 0 : await runCommand({ command: run.before, env: run.env });
  if (reset === 0) return runCommand(run);
  console.error("nightloop: sandbox.reset failed.");
  return reset;
}
