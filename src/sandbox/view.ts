import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, rename } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Fault } from "../task/fault.ts";
import { Background } from "./background.ts";
import type { Description } from "./describe/description.ts";
import { type Box, type Driver, type Files, runOut } from "./driver.ts";
import { layOut } from "./files.ts";
import { launchScript } from "./launcher.ts";
import { watchDisk } from "./limits.ts";
import { type Ending, supervise } from "./supervise.ts";
import type { Command, Exit, Layer, Mount, Standby, View } from "./types.ts";
import { admit, makeUserFolder } from "./user.ts";

export type Site = {
  driver: Driver;
  description: Description;
  folder: string;
  /** Deletes an ended view's folder once the engine has released it. Nobody needs to wait for that. */
  onEnd: (view: View, folder: string, released: Promise<unknown>) => void;
};

type Started = { box: Box; files: Files; mounts: Mount[] };

export async function openView(site: Site, layer: Layer): Promise<View> {
  const { driver, description } = site;
  const folder = await mkdtemp(join(site.folder, "view-"));
  const first = await layOut(folder, layer, description.user, driver.overlays);
  let copy: Promise<Files> | undefined;
  let used = false;
  const waiting = new Set<Promise<Started>>();
  const running = new Background();
  const ended = new AbortController();

  async function start(given: readonly Mount[]): Promise<Started> {
    const mounts = await Promise.all(given.map(prepare));
    const files = (await copy) ?? first;
    const box = await driver.start(description, files, mounts);
    // A failure while it waits is told to the command that it waits for.
    box.ended.catch(() => {});
    return { box, files, mounts };
  }

  async function attempt({ box, mounts }: Started, command: Command): Promise<Ending> {
    try {
      const written = [folder, ...mounts.filter((mount) => mount.writable).map((mount) => mount.source)];
      return await supervise(box, command, {
        script: launchScript(description, command),
        signal: AbortSignal.any([ended.signal, ...(command.signal ? [command.signal] : [])]),
        overDisk: watchDisk(written, description.limits.disk),
      });
    } finally {
      box.dispose();
    }
  }

  async function execute(early: Started, command: Command): Promise<Exit> {
    for (let started = early; ; started = await start(started.mounts)) {
      const ending = await attempt(started, command);
      if (ending.kind !== "not-started") {
        used = true;
        return ending;
      }
      // It may have died during a long wait, which says nothing of the engine.
      if (started === early) continue;
      const fault = driver.refusal(ending.said, started.files);
      // A copy may stand in for an overlay that will not mount, unless that would lose an earlier command's work.
      if (!started.files.overlay || driver.overlays || (used && !copy)) throw fault;
      copy ??= layOut(folder, layer, description.user, false);
    }
  }

  async function standBy(mounts: readonly Mount[]): Promise<Standby> {
    if (ended.signal.aborted) return { run: async () => ({ kind: "aborted" }) };
    const starting = start(mounts);
    waiting.add(starting);
    const started = await starting;
    return {
      async run(command: Command): Promise<Exit> {
        if (ended.signal.aborted) return { kind: "aborted" };
        waiting.delete(starting);
        const run = execute(started, command);
        running.add(run);
        return run;
      },
    };
  }

  function prepare(mount: Mount): Promise<Mount> {
    const source = resolve(mount.source);
    if (!existsSync(source)) {
      throw new Fault(`The sandbox cannot mount ${source}, which does not exist.`, {
        remedy: "Check that nothing else clears nightloop's folders while it runs, then run again.",
      });
    }
    const places = { own: site.folder, spare: join(folder, randomUUID()) };
    return admit({ ...mount, source }, description.user, places);
  }

  async function finish(): Promise<Files> {
    ended.abort();
    for (const starting of waiting) running.add(starting.then(({ box }) => dismiss(box)));
    await running.settle();
    return (await copy?.catch(() => undefined)) ?? first;
  }

  const view: View = {
    standBy,
    exchange: (): string => makeUserFolder(join(folder, randomUUID()), description.user),
    async freeze(destination: string): Promise<Layer> {
      if (ended.signal.aborted) throw new Error("A view that has ended cannot be frozen.");
      const files = await finish();
      try {
        await driver.release(first);
        await chmod(files.folder, 0o700);
        await mkdir(dirname(destination), { recursive: true });
        await rename(files.folder, destination);
      } finally {
        site.onEnd(view, folder, Promise.resolve());
      }
      return [resolve(destination), ...(files.overlay?.layer ?? [])];
    },
    async discard(): Promise<void> {
      if (ended.signal.aborted) return;
      const finished = finish();
      site.onEnd(
        view,
        folder,
        finished.then(() => driver.release(first)),
      );
      await finished;
    },
  };
  return view;
}

function dismiss(box: Box): Promise<void> {
  box.kill();
  return runOut(box);
}
