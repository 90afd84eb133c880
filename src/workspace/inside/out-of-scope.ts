import { writeFileSync } from "node:fs";
import { scopeRule } from "../../contract/scope.ts";
import { findEdits, readBaseline } from "./edits.ts";
import { readable } from "./git.ts";

/** The agent's `nightloop-scope`. */
export function listOutOfScope(): number {
  const baseline = readBaseline();
  const whyNot = scopeRule(baseline.scope);
  const paths = findEdits(baseline).edits.map((edit) => readable(edit.path));
  const lines = paths.flatMap((path) => (whyNot(path) ? [`${path}: ${whyNot(path)}\n`] : []));
  writeFileSync(1, lines.join(""));
  if (lines.length === 0) console.error(`No edit is out of scope (${paths.length} changed).`);
  return lines.length === 0 ? 0 : 1;
}
