import { randomBytes } from "node:crypto";
import { lstatSync } from "node:fs";
import { Fault } from "../../task/fault.ts";
import { Background } from "../background.ts";
import type { Description } from "../describe/description.ts";
import type { Box, Driver, Files } from "../driver.ts";
import { WRONG_OWNER } from "../launcher.ts";
import type { Mount, SandboxOptions } from "../types.ts";
import { runArguments, scrubArguments } from "./arguments.ts";
import { type Client, gist } from "./client.ts";
import { engineFault, startContainer } from "./container.ts";
import { obtainImage, type Unreachable } from "./image.ts";
import { ownerName, sweep } from "./sweep.ts";

/** What the engine holds for one view. */
type Holding = { volume: string; removals: Background };

export async function openDocker(
  client: Client,
  options: SandboxOptions,
  folder: string,
): Promise<Driver | Unreachable> {
  const image = await obtainImage(client, options.image, folder);
  if (typeof image !== "string") return image;
  const owner = ownerName();
  const holdings = new Map<Files, Holding>();
  const background = new Background();
  let overlays = true;
  background.add(sweep(client));

  async function remove(args: string[]): Promise<void> {
    const { ok, error } = await client.call(args);
    if (!ok && !/no such/i.test(error)) options.warn(`Docker could not remove ${args.at(-1)}: ${error}`);
  }

  return {
    engine: "docker",
    image,
    get overlays(): boolean {
      return overlays;
    },
    async start(description: Description, files: Files, mounts: readonly Mount[]): Promise<Box> {
      const holding = holdings.get(files) ?? { volume: newName(), removals: new Background() };
      holdings.set(files, holding);
      const name = newName();
      const args = runArguments({ name, owner, image }, description, { files, volume: holding.volume }, mounts);
      // Not --rm: a failed container must be inspected first, and nobody need wait for the removal.
      return startContainer(client, name, args, () => {
        const removal = remove(["rm", "--force", "--volumes", name]);
        holding.removals.add(removal);
        background.add(removal);
      });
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
      if (holding && files.overlay) await remove(["volume", "rm", "--force", holding.volume]);
    },
    async scrub(description: Description, path: string): Promise<void> {
      // Root has no use for help, and the engine would follow a link.
      if (description.user.standIn || !lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
      await client.call(scrubArguments({ name: newName(), owner, image }, description, path));
    },
    close: (): Promise<void> => background.settle(),
  };
}

function newName(): string {
  return `nightloop-${randomBytes(8).toString("hex")}`;
}

function startFault(said: string, image: string | undefined): Fault {
  const message = `Docker could not start the sandbox: ${gist(said)}`;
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
