import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Sha } from "../task/task.ts";
import type { Rewrites } from "./inside/protocol.ts";
import type { Site } from "./site.ts";

const DAY_MS = 86_400_000;
const LAYERS_KEPT = 4;

/** What is known of a prepared layer besides its files. */
export type Label = { commit: Sha; rewrites: Rewrites; hosts: string[]; objects: Sha[] };
export type Cached = Label & { files: string };

function folderOf(site: Site, key: string): string {
  return join(site.cache, "layers", key);
}

export async function findLayer(site: Site, key: string): Promise<Cached | undefined> {
  const folder = folderOf(site, key);
  const label = await readFile(join(folder, "label.json"), "utf8").catch(() => undefined);
  if (label === undefined) return undefined;
  await utimes(folder, new Date(), new Date());
  return { ...JSON.parse(label), files: join(folder, "files") };
}

/** The layer appears whole or not at all. If another run got there first, that one's is used. */
export async function keepLayer(
  site: Site,
  key: string,
  label: Label,
  freeze: (destination: string) => Promise<unknown>,
): Promise<Cached> {
  const staging = join(site.scratch, `layer-${randomUUID()}`);
  await Promise.all([mkdir(staging), mkdir(folderOf(site, ""), { recursive: true })]);
  await freeze(join(staging, "files"));
  await writeFile(join(staging, "label.json"), JSON.stringify(label));
  await rename(staging, folderOf(site, key)).catch((error) => {
    if (error.code !== "ENOTEMPTY") throw error;
  });
  await prune(site);
  return (await findLayer(site, key)) as Cached;
}

/** A layer used in the last day may be under a running sandbox, so only older ones go. */
async function prune(site: Site): Promise<void> {
  const folders = (await readdir(folderOf(site, ""))).map((key) => folderOf(site, key));
  const aged = await Promise.all(
    folders.map(async (folder) => ({
      folder,
      usedAt: (await stat(folder).catch(() => undefined))?.mtimeMs ?? Date.now(),
    })),
  );
  for (const { folder, usedAt } of aged.sort((a, b) => b.usedAt - a.usedAt).slice(LAYERS_KEPT)) {
    if (usedAt > Date.now() - DAY_MS) continue;
    // Moved first, so that no run finds it half deleted.
    const doomed = join(site.scratch, `old-${randomUUID()}`);
    await rename(folder, doomed).then(
      () => site.sandbox.remove(doomed),
      () => {},
    );
  }
}
