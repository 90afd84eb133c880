import { mkdir, mkdtemp, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Fault, messageOf } from "../task/fault.ts";
import { hasDied, thisMachine } from "./process.ts";

const ABANDONED_MS = 2 * 86_400_000;

/** This run's own folder. It is inside the cache, so that a layer can be moved there and not copied. */
export async function makeScratch(cache: string): Promise<string> {
  try {
    await mkdir(join(cache, "runs"), { recursive: true });
    return await mkdtemp(join(cache, "runs", `${thisMachine()}-${process.pid}-`));
  } catch (cause) {
    throw new Fault(`The cache folder ${cache} cannot be written: ${messageOf(cause)}`, {
      remedy: "Free some space, or set NIGHTLOOP_CACHE to a writable folder.",
      cause,
    });
  }
}

/** The folders of runs that were killed before they could clean up. */
export async function abandonedScratch(cache: string): Promise<string[]> {
  const found: string[] = [];
  for (const name of await readdir(join(cache, "runs"))) {
    const folder = join(cache, "runs", name);
    const [machine = "", pid] = name.split("-");
    const changedAt = (await stat(folder).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (hasDied({ machine, pid: Number(pid) }) || changedAt < Date.now() - ABANDONED_MS) found.push(folder);
  }
  return found;
}
