// The first program in every sandbox. It is bundled by itself, and also serves as `nightloop-scope`.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { scopeRule } from "../../contract/scope.ts";
import { messageOf } from "../../task/fault.ts";
import { capture, saveConversation } from "./capture.ts";
import { bridge, runCommand } from "./command.ts";
import { findEdits, survey } from "./edits.ts";
import { readable } from "./git.ts";
import { applyCheckpoint, lay } from "./lay.ts";
import { BASELINE, type Baseline, IN, type Job, OUT, STARTED, SURVEY } from "./protocol.ts";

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
  const code = job.run ? await runCommand(job.run) : 0;
  if (job.survey) writeFileSync(`${OUT}/${SURVEY}`, JSON.stringify(survey(started)));
  if (job.capture) capture(baseline());
  if (job.capture?.conversations) saveConversation(job.capture.conversations);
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

try {
  process.exit(process.argv[2] === "scope" ? listOutOfScope() : await perform(JSON.parse(await text(process.stdin))));
} catch (error) {
  console.error(`nightloop: ${messageOf(error)}`);
  process.exit(70);
}
