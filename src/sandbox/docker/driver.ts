import { randomBytes } from "node:crypto";
import { lstatSync } from "node:fs";
import { Fault } from "../../task/fault.ts";
import { Background } from "../background.ts";
import type { Description } from "../describe/description.ts";
import { type Box, type Driver, type Files, runOut } from "../driver.ts";
import { WRONG_OWNER } from "../launcher.ts";
import type { Mount, SandboxOptions } from "../types.ts";
import { type Answer, reachEngine, type Unreachable } from "./api.ts";
import { dockerClient } from "./client.ts";
import { sandboxConfiguration, scrubConfiguration } from "./configuration.ts";
import { engineFault, startContainer } from "./container.ts";
import { obtainImage } from "./image.ts";
import { ownerName, removeContainer, removeVolume, sweep } from "./sweep.ts";

/** What the engine holds for one view. */
type Holding = { volume: string; removals: Background };

export async function openDocker(options: SandboxOptions, folder: string): Promise<Driver | Unreachable> {
  const client = dockerClient(options.env);
  const api = await reachEngine(client);
  if ("unreachable" in api) return api;
  const origin = { owner: ownerName(), image: await obtainImage(api, client, options.image, folder) };
  const holdings = new Map<Files, Holding>();
  const background = new Background();
  let overlays = true;
  background.add(sweep(api));

  function warnIfLeft(name: string, removal: Answer<unknown>): void {
    if (!removal.ok && removal.status !== 404) options.warn(`Docker could not remove ${name}: ${removal.error}`);
  }

  /** The engine does not remove it by itself, since one that failed must be inspected first. */
  const start = (configuration: object, removals?: Background): Promise<Box> => {
    const name = newName();
    return startContainer(api, name, configuration, () => {
      const removal = removeContainer(api, name).then((answer) => warnIfLeft(name, answer));
      removals?.add(removal);
      background.add(removal);
    });
  };

  return {
    engine: "docker",
    image: origin.image,
    get overlays(): boolean {
      return overlays;
    },
    async start(description: Description, files: Files, mounts: readonly Mount[]): Promise<Box> {
      const holding = holdings.get(files) ?? { volume: newName(), removals: new Background() };
      holdings.set(files, holding);
      const view = { files, volume: holding.volume };
      return start(sandboxConfiguration(origin, description, view, mounts), holding.removals);
    },
    refusal(said: string, files: Files): Fault {
      if (files.overlay && /mount.*(volume|overlay)/.test(said) && said.includes("upperdir=")) {
        if (overlays) options.warn(`Docker cannot mount an overlay here, so work trees are copied, which is slower.`);
        overlays = false;
      }
      return startFault(said, options.image);
    },
    async release(files: Files): Promise<void> {
      const holding = holdings.get(files);
      holdings.delete(files);
      await holding?.removals.settle();
      if (holding && files.overlay) warnIfLeft(holding.volume, await removeVolume(api, holding.volume));
    },
    async scrub(description: Description, path: string): Promise<void> {
      // Root has no use for help, and the engine would follow a link.
      if (description.user.standIn || !lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
      await runOut(await start(scrubConfiguration(origin, description, path)));
    },
    close: (): Promise<void> => background.settle(),
  };
}

function newName(): string {
  return `nightloop-${randomBytes(8).toString("hex")}`;
}

function startFault(said: string, image: string | undefined): Fault {
  const message = `Docker could not start the sandbox: ${said}`;
  if (said.includes(WRONG_OWNER) || said.includes("bind source path does not exist")) {
    const remedy = "The engine must share this machine's files and user ids, as a remote or rootless one does not.";
    return new Fault(message, { remedy: `${remedy} Use one that does, or set sandbox.engine to bubblewrap.` });
  }
  if (image && /\/bin\/sh|exec format/.test(said)) {
    return new Fault(message, {
      remedy: `Give sandbox.image (${image}) a /bin/sh built for this machine's processor.`,
    });
  }
  return engineFault(message);
}
