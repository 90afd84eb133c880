import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, rename } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Fault } from "../task/fault.ts";
import type { Description } from "./describe/description.ts";
import type { Driver, Files } from "./driver.ts";
import { layOut } from "./files.ts";
import { deleteTree } from "./host.ts";
import { launchScript } from "./launcher.ts";
import { watchDisk } from "./limits.ts";
import { type Ending, supervise } from "./supervise.ts";
import type { Command, Exit, Layer, Mount, View } from "./types.ts";
import { admit } from "./user.ts";

export type Site = {
  driver: Driver;
  description: Description;
  folder: string;
  exchanges: string;
  /** Takes the clearing up of a view that has ended, which nobody needs to wait for. */
  onEnd: (view: View, clearing: Promise<unknown>) => void;
};

export async function openView(site: Site, layer: Layer, shared: boolean): Promise<View> {
  const { driver, description } = site;
  const folder = await mkdtemp(join(site.folder, "view-"));
  const first = await layOut(folder, layer, description.user, driver.overlays);
  let copy: Promise<Files> | undefined;
  let used = false;
  const running = new Set<Promise<Exit>>();
  const ended = new AbortController();

  async function attempt(files: Files, command: Command, mounts: Mount[]): Promise<Ending> {
    const signal = AbortSignal.any([ended.signal, ...(command.signal ? [command.signal] : [])]);
    if (signal.aborted) return { kind: "aborted" };
    const script = launchScript(description, command);
    const written = [folder, ...mounts.filter((mount) => mount.writable).map((mount) => mount.source)];
    const overDisk = watchDisk(written, description.limits.disk);
    const box = await driver.start(description, files, mounts);
    return supervise(box, command, { script, signal, overDisk }).finally(() => box.dispose());
  }

  async function execute(command: Command): Promise<Exit> {
    const mounts = await Promise.all(command.mounts.map(prepare));
    for (let files = (await copy) ?? first; ; files = await copy) {
      const ending = await attempt(files, command, mounts);
      if (ending.kind !== "not-started") {
        used = true;
        return ending;
      }
      const fault = driver.refusal(ending.said, files);
      // A copy may stand in for an overlay that will not mount, unless that would lose an earlier command's work.
      if (!files.overlay || driver.overlays || (used && !copy)) throw fault;
      copy ??= layOut(folder, layer, description.user, false);
    }
  }

  function prepare(mount: Mount): Promise<Mount> {
    const source = resolve(mount.source);
    if (!existsSync(source)) {
      throw new Fault(`The sandbox cannot mount ${source}, which does not exist.`, {
        remedy: "Check that nothing else clears nightloop's folders while it runs, then run again.",
      });
    }
    const places = { exchanges: site.exchanges, spare: join(folder, randomUUID()) };
    return admit({ ...mount, source }, description.user, places);
  }

  async function finish(): Promise<Files> {
    ended.abort();
    await Promise.allSettled(running);
    return (await copy?.catch(() => undefined)) ?? first;
  }

  const view: View = {
    async run(command: Command): Promise<Exit> {
      if (running.size > 0 && !shared) throw new Error("Only a shared view may run two commands at once.");
      const run = execute(command);
      running.add(run);
      return run.finally(() => running.delete(run));
    },
    async freeze(destination: string): Promise<Layer> {
      if (ended.signal.aborted) throw new Error("A view that has ended cannot be frozen.");
      const files = await finish();
      try {
        await driver.release(first);
        await chmod(files.folder, 0o700);
        await mkdir(dirname(destination), { recursive: true });
        await rename(files.folder, destination);
      } finally {
        site.onEnd(view, deleteTree(folder));
      }
      return [resolve(destination), ...(files.overlay?.layer ?? [])];
    },
    async discard(): Promise<void> {
      if (ended.signal.aborted) return;
      const finished = finish();
      site.onEnd(
        view,
        finished.then(() => driver.release(first)).then(() => deleteTree(folder)),
      );
      await finished;
    },
  };
  return view;
}
