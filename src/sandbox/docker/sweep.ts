import { readlinkSync } from "node:fs";
import { readProc, startOf } from "../processes.ts";
import type { Client } from "./client.ts";

export const OWNER_LABEL = "nightloop.owner";

/** Names this process beyond doubt: its boot, its pid namespace, its id and its start. */
export function ownerName(): string {
  const boot = readProc("/proc/sys/kernel/random/boot_id").trim();
  return [boot, readlinkSync("/proc/self/ns/pid").replace(/\D/g, ""), process.pid, startOf(process.pid)].join("_");
}

/** Removes the containers and volumes of nightloop processes that have died. A failure waits for the next sweep. */
export async function sweep(client: Client): Promise<void> {
  const orphans = async (list: string[], field: string): Promise<string[]> => {
    const format = `{{.${field}}} {{.Label "${OWNER_LABEL}"}}`;
    const { output } = await client.call([...list, `--filter=label=${OWNER_LABEL}`, `--format=${format}`]);
    const rows = output.split("\n").map((line) => line.split(" "));
    return rows.flatMap(([name, owner]) => (name && owner && hasDied(owner) ? [name] : []));
  };
  const containers = await orphans(["ps", "--all"], "ID");
  if (containers.length > 0) await client.call(["rm", "--force", "--volumes", ...containers]);
  const volumes = await orphans(["volume", "ls"], "Name");
  if (volumes.length > 0) await client.call(["volume", "rm", "--force", ...volumes]);
}

/** In doubt, it lives: a process in another pid namespace, or hidden from this user, cannot be looked at. */
function hasDied(owner: string): boolean {
  const [boot, namespace, pid, start] = owner.split("_");
  const [ourBoot, ourNamespace] = ownerName().split("_");
  if (!start) return false;
  if (boot !== ourBoot) return true;
  if (namespace !== ourNamespace) return false;
  if (readProc(`/proc/${pid}/stat`)) return startOf(Number(pid)) !== start;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
