import { points } from "./points.ts";
import { isScript } from "./titles.ts";
import type { Sighting } from "./types.ts";

const SPEC = /^(?<recap>test at .*\n)?(?<indent> *)(?<mark>[▶✔✖﹣⚠]) (?<rest>.+)$/gm;
const TIMED = /^(?<name>.+?) \([\d.]+ms\)(?<note> # .*)?$/;

export function nodeSpec(body: string): Sighting[] {
  const open = new Map<string, string>();
  const seen: Sighting[] = [];
  for (const { groups: { recap, indent = "", mark, rest = "" } = {} } of body.matchAll(SPEC)) {
    if (mark === "▶") open.set(indent, rest);
    const { name, note } = TIMED.exec(rest)?.groups ?? {};
    // A recap of failures follows the summary, so it belongs to the run before.
    if (mark === "▶" || recap || name === undefined) continue;
    const status = note || mark === "﹣" ? "skipped" : mark === "✔" ? "passed" : "failed";
    const parent = open.get(indent) === name;
    open.delete(indent);
    seen.push({ name, status, kind: parent ? "parent" : indent === "" && isScript(name) ? "file" : undefined });
  }
  return seen;
}

export function nodeTap(body: string): Sighting[] {
  return points(body)
    .filter(({ suite }) => !suite)
    .map(({ name, status, depth, parent }) => ({
      name,
      status,
      kind: depth === 0 && !parent && isScript(name) ? "file" : undefined,
    }));
}
