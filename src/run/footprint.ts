import { setMaxListeners } from "node:events";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Repository } from "../git/repository.ts";
import { Interruption } from "../task/interruption.ts";
import { makeScratch } from "./scratch.ts";
import type { Settings } from "./settings.ts";

/** What an entry point gives a run. */
export type Host = {
  settings: Settings;
  /** Shows a line to whoever is watching. */
  say: (line: string) => void;
  /** The folder for a task's full log. */
  logFolder: (task: string) => string;
};

/** A process's own: its folder, its git repository, and the signal that tells it to stop. */
export type Footprint = Host & {
  scratch: string;
  repository: Repository;
  signal: AbortSignal;
  stop: (why: Interruption) => void;
};

export async function withFootprint<T>(host: Host, work: (footprint: Footprint) => Promise<T>): Promise<T> {
  const stopping = new AbortController();
  const stop = (why: Interruption): void => stopping.abort(why);
  const cancel = (): void => stop(new Interruption("The run was cancelled."));
  const allowedMs = host.settings.minutes * 60_000;
  // Early enough to save a checkpoint before the job itself is ended.
  const deadline = setTimeout(
    () => stop(new Interruption("The run reached its deadline.")),
    allowedMs - Math.min(60_000, allowedMs / 10),
  ).unref();
  setMaxListeners(0, stopping.signal);
  process.on("SIGINT", cancel).on("SIGTERM", cancel);
  const scratch = await makeScratch(host.settings.cache);
  try {
    const repository = await Repository.create(join(scratch, "git"), host.settings.env);
    return await work({ ...host, scratch, repository, signal: stopping.signal, stop });
  } finally {
    clearTimeout(deadline);
    await rm(scratch, { recursive: true, force: true }).catch(() =>
      host.say(`Warning: ${scratch} could not be deleted.`),
    );
    process.off("SIGINT", cancel).off("SIGTERM", cancel);
  }
}
