import { points } from "./points.ts";
import { isScript } from "./titles.ts";
import type { Sighting, Status } from "./types.ts";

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
    const isParent = open.get(indent) === name;
    open.delete(indent);
    const kind = indent === "" && isScript(name) ? "file" : undefined;
    seen.push({ name, status: statusOf(mark, note), kind: isParent ? "parent" : kind });
  }
  return seen;
}

/** Only a skipped or todo test has a note, whatever its mark. */
function statusOf(mark: string | undefined, note: string | undefined): Status {
  if (note || mark === "﹣") return "skipped";
  return mark === "✔" ? "passed" : "failed";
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
