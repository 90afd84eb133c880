import { readlinkSync } from "node:fs";
import { readProc, startOf } from "../processes.ts";
import type { Answer, Api } from "./api.ts";

export const OWNER_LABEL = "nightloop.owner";

type Labelled = { Labels: Record<string, string> };

/** Names this process beyond doubt: its boot, its pid namespace, its id and its start. */
export function ownerName(): string {
  const boot = readProc("/proc/sys/kernel/random/boot_id").trim();
  return [boot, readlinkSync("/proc/self/ns/pid").replace(/\D/g, ""), process.pid, startOf(process.pid)].join("_");
}

/** Removes the containers and volumes of nightloop processes that have died. A failure waits for the next sweep. */
export async function sweep(api: Api): Promise<void> {
  const filter = `filters=${encodeURIComponent(JSON.stringify({ label: [OWNER_LABEL] }))}`;
  const [containers, volumes] = await Promise.all([
    api.call<({ Id: string } & Labelled)[]>("GET", `/containers/json?all=1&${filter}`),
    api.call<{ Volumes: ({ Name: string } & Labelled)[] | null }>("GET", `/volumes?${filter}`),
  ]);
  if (!containers.ok || !volumes.ok) return;
  const isOrphan = ({ Labels }: Labelled): boolean => hasDied(Labels[OWNER_LABEL] ?? "");
  await Promise.all(containers.body.filter(isOrphan).map(({ Id }) => removeContainer(api, Id)));
  await Promise.all((volumes.body.Volumes ?? []).filter(isOrphan).map(({ Name }) => removeVolume(api, Name)));
}

export function removeContainer(api: Api, name: string): Promise<Answer<unknown>> {
  return api.call("DELETE", `/containers/${name}?force=1&v=1`);
}

export function removeVolume(api: Api, name: string): Promise<Answer<unknown>> {
  return api.call("DELETE", `/volumes/${name}?force=1`);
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
