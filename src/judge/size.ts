import { LOCKFILES } from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import type { ChangedFile } from "../task/evidence.ts";

export const isLockfile = kind(LOCKFILES);

/** The lines that count towards `budget.lines`. */
export function linesIn(files: readonly ChangedFile[]): number {
  return files.filter(({ path }) => !isLockfile(path)).reduce((sum, file) => sum + file.added + file.removed, 0);
}
