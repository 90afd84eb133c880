import { chmodSync, chownSync, lchownSync, mkdirSync, statSync } from "node:fs";
import { copyTree, utility } from "./host.ts";
import { isWithin, namesIn } from "./paths.ts";
import type { Mount } from "./types.ts";

/** `standIn`: the runner is root, so the sandbox runs as someone else and files must be handed over. */
export type User = { uid: number; gid: number; standIn: boolean };

/** Above the ids that distributions give to people, and below those they keep for services. */
const STAND_IN = 60_900;

export function sandboxUser(): User {
  const uid = process.getuid?.() ?? 0;
  if (uid === 0) return { uid: STAND_IN, gid: STAND_IN, standIn: true };
  return { uid, gid: process.getgid?.() ?? uid, standIn: false };
}

export function makeUserFolder(folder: string, user: User): string {
  mkdirSync(folder);
  chmodSync(folder, 0o755);
  if (user.standIn) chownSync(folder, user.uid, user.gid);
  return folder;
}

/**
 * Lets a stand-in use a mount that root made. What is writable, or in our `own` folder, changes owner. Anything else
 * is not ours to change, so it is copied to `spare` if its mode shuts others out.
 */
export async function admit(mount: Mount, user: User, places: { own?: string; spare: string }): Promise<Mount> {
  if (!user.standIn) return mount;
  const isOwn = places.own !== undefined && isWithin(mount.source, places.own);
  if (mount.writable || isOwn) {
    await handOver(mount.source, user);
    return mount;
  }
  const { mode, uid } = statSync(mount.source);
  const needed = mode & 0o100 ? 0o005 : 0o004;
  if (uid === user.uid || (mode & needed) === needed) return mount;
  await copyTree(mount.source, places.spare);
  await handOver(places.spare, user);
  return { ...mount, source: places.spare };
}

/** The utility, unlike a walk of our own, cannot be led astray by a folder swapped for a symlink. */
async function handOver(path: string, user: User): Promise<void> {
  if (namesIn(path).length === 0) return lchownSync(path, user.uid, user.gid);
  // It fails harmlessly when a file goes away meanwhile.
  await utility("chown", ["-RPh", `${user.uid}:${user.gid}`, "--", path]);
}
