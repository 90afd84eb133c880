import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

let machine: string | undefined;

/** Equal for two processes only if a pid means the same to both. */
export function thisMachine(): string {
  const linux = (): string =>
    readFileSync("/proc/sys/kernel/random/boot_id", "utf8") + readlinkSync("/proc/self/ns/pid");
  machine ??= createHash("sha1")
    .update(hostname() + (process.platform === "linux" ? linux() : ""))
    .digest("hex")
    .slice(0, 12);
  return machine;
}

export function hasDied(holder: { machine: string; pid: number }): boolean {
  if (holder.machine !== thisMachine()) return false;
  try {
    process.kill(holder.pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
