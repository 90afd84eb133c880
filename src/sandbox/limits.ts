import { statfsSync, statSync } from "node:fs";
import { totalmem } from "node:os";
import type { Limits } from "./types.ts";

const MIB = 2 ** 20;
/** What the host needs to save the work and carry on. */
const RESERVE = { bytes: 512 * MIB, files: 20_000 };
/** On a disk that was nearly full already, a command that wrote less than this is not to blame. */
const BLAMELESS = { bytes: 64 * MIB, files: 5_000 };

export function defaultLimits(): Limits {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return { pids: 4096, memory: Math.floor((memory * 0.75) / MIB) * MIB, disk: 20_480 * MIB };
}

/** /tmp and /dev/shm are held in memory, so filling both must leave some. */
export function temporarySizes(limits: Limits): Record<string, number> {
  return { "/tmp": Math.floor(limits.memory / 2), "/dev/shm": Math.floor(limits.memory / 4) };
}

/**
 * Gives a test of whether the file systems under `paths` have lost too much since now. It costs one system call each,
 * where adding up files would take seconds; the price is that other writers to the same disk count too.
 */
export function watchDisk(paths: readonly string[], limit: number): () => boolean {
  const disks = [...new Map(paths.map((path) => [statSync(path).dev, path])).values()];
  const starts = disks.map((path) => ({ path, start: free(path) }));
  return () =>
    starts.some(({ path, start }) => {
      const now = free(path);
      if (!start || !now) return false;
      const exhausts = (kind: "bytes" | "files"): boolean =>
        now[kind] < RESERVE[kind] && start[kind] - now[kind] > BLAMELESS[kind];
      return start.bytes - now.bytes > limit || exhausts("bytes") || exhausts("files");
    });
}

function free(path: string): { bytes: number; files: number } | undefined {
  try {
    const { bavail, bsize, ffree } = statfsSync(path);
    return { bytes: bavail * bsize, files: ffree };
  } catch {
    return undefined;
  }
}
