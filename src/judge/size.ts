import { LOCKFILES } from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import type { ChangedFile } from "../task/evidence.ts";

export const isLockfile = kind(LOCKFILES);

/** The lines that count towards `budget.lines`. */
export function linesIn(files: readonly ChangedFile[]): number {
  return files.reduce((sum, file) => sum + linesOf(file), 0);
}

export function largestOf(files: readonly ChangedFile[]): ChangedFile | undefined {
  return files.toSorted((a, b) => linesOf(b) - linesOf(a))[0];
}

function linesOf({ path, added, removed }: ChangedFile): number {
  return isLockfile(path) ? 0 : added + removed;
}
