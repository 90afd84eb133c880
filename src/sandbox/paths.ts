import { accessSync, constants, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** The path and every folder above it, nearest first. */
export function lineage(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...lineage(dirname(path))];
}

/** Where an absolute path really is, or nothing if it is relative or absent. */
export function real(path: string | undefined): string | undefined {
  try {
    return path && isAbsolute(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

export function allReal(paths: readonly (string | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => real(path) ?? []))];
}

/** The names in a folder; none if it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function which(name: string, path: string | undefined): string | undefined {
  const folders = (path ?? "").split(":").filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
