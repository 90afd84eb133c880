// The first program in every sandbox. It is bundled by itself, and also serves as the agents' tools.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { scopeRule } from "../../contract/scope.ts";
import { messageOf } from "../../task/fault.ts";
import { browse } from "./browse.ts";
import { capture, saveConversation } from "./capture.ts";
import { bridge, endStragglers, runCommand } from "./command.ts";
import { findEdits, survey } from "./edits.ts";
import { readable } from "./git.ts";
import { junitReports } from "./junit.ts";
import { applyCheckpoint, lay, settleIndex } from "./lay.ts";
import { probe, tryScript } from "./probe.ts";
import { BASELINE, type Baseline, CAPTURE, IN, type Job, JUNIT, OUT, STARTED, SURVEY } from "./protocol.ts";
import { scrub } from "./scrub.ts";

function baseline(): Baseline {
  return JSON.parse(readFileSync(`${IN}/${BASELINE}`, "utf8"));
}

async function perform(job: Job): Promise<number> {
  if (job.lay) lay(job.lay);
  if (job.patch) applyCheckpoint();
  for (const [path, content] of Object.entries(job.files ?? {})) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  await Promise.all((job.bridges ?? []).map(bridge));
  writeFileSync(1, STARTED);
  const started = Date.now();
  const { run } = job;
  const reset = run?.before === undefined ? 0 : await runCommand({ command: run.before, env: run.env });
  if (reset !== 0) console.error("nightloop: sandbox.reset failed.");
  const code = reset || (run ? await runCommand(run) : 0);
  if (code === 0 && job.scrub?.length) scrub(job.scrub);
  if (code === 0 && job.settle) await settleIndex();
  if (job.junit) writeFileSync(`${OUT}/${JUNIT}`, JSON.stringify(junitReports(started)));
  if (job.survey) writeFileSync(`${OUT}/${SURVEY}`, JSON.stringify(survey(started)));
  if (job.capture) {
    try {
      if (run) endStragglers();
      capture(baseline());
      if (job.capture.conversations) saveConversation(job.capture.conversations);
    } catch (error) {
      // The command's own exit code must stand. The host tries again in a sandbox of its own.
      if (!run) throw error;
      rmSync(`${OUT}/${CAPTURE}`, { force: true, recursive: true });
    }
  }
  return code;
}

function listOutOfScope(): number {
  const against = baseline();
  const whyNot = scopeRule(against.scope);
  const paths = findEdits(against).edits.map((edit) => readable(edit.path));
  const lines = paths.flatMap((path) => (whyNot(path) ? [`${path}: ${whyNot(path)}\n`] : []));
  writeFileSync(1, lines.join(""));
  if (lines.length === 0) console.error(`No edit is out of scope (${paths.length} changed).`);
  return lines.length === 0 ? 0 : 1;
}

const [mode, argument] = process.argv.slice(2);
const MODES: Record<string, () => number | Promise<number>> = {
  scope: listOutOfScope,
  probe: () => probe(argument),
  browse: () => browse(argument ?? ""),
  try: () => tryScript(argument),
};

try {
  process.exit(await (MODES[mode ?? ""]?.() ?? perform(JSON.parse(await text(process.stdin)))));
} catch (error) {
  console.error(`nightloop: ${messageOf(error)}`);
  process.exit(70);
}
