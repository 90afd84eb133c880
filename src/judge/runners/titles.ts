import type { Sighting, Status } from "./types.ts";

/** Reads one line for each test. The pattern's groups are `name` and, named after a status, the mark for it. */
export function lines(pattern: RegExp, leaf = (name: string): string => name): (body: string) => Sighting[] {
  return (body) =>
    Array.from(body.matchAll(pattern), ({ groups = {} }) => ({
      name: leaf(groups.name ?? ""),
      status: marked(groups),
    }));
}

function marked(groups: Record<string, string | undefined>): Status {
  if (groups.skipped !== undefined) return "skipped";
  return groups.failed === undefined ? "passed" : "failed";
}

export function after(separator: string): (name: string) => string {
  return (name) => name.split(separator).at(-1) ?? name;
}

/** A title with spaces is taken for a file only if it starts like a path: "loads index.js" is a test. */
export function isScript(name: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(name) && (!name.includes(" ") || /^[\w.-]*\//.test(name));
}

export function withoutParameters(name: string): string {
  return /^\w+(?=\[|\(.*\)(?:\[\d+\])?$)/.exec(name)?.[0] ?? name;
}
