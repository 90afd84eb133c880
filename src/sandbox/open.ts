import { createHash, randomUUID } from "node:crypto";
import { mkdir, mkdtemp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Background } from "./background.ts";
import { type Description, describeSandbox } from "./describe/description.ts";
import type { Driver } from "./driver.ts";
import { chooseDriver } from "./engine.ts";
import { deleteTree } from "./host.ts";
import type { Layer, Sandbox, SandboxOptions, View } from "./types.ts";
import { makeUserFolder } from "./user.ts";
import { openView, type Site } from "./view.ts";

export async function openSandbox(given: SandboxOptions): Promise<Sandbox> {
  const options = { ...given, scratch: resolve(given.scratch) };
  await mkdir(options.scratch, { recursive: true });
  // Closed to other users.
  const folder = await mkdtemp(join(options.scratch, "sandbox-"));
  const choosing = chooseDriver(options, folder);
  const describing = describeSandbox(options, folder);
  try {
    const [driver, description] = await Promise.all([choosing, describing]);
    const sandbox = assemble(driver, description, folder, options.warn);
    // Whether bubblewrap may run shows only when it does, and trying costs milliseconds.
    if (driver.engine === "bubblewrap") await tryOut(sandbox);
    return sandbox;
  } catch (error) {
    await Promise.allSettled([choosing.then((driver) => driver.close()), describing]);
    await deleteTree(folder);
    throw error;
  }
}

async function tryOut(sandbox: Sandbox): Promise<void> {
  const view = await sandbox.view([]);
  const command = { argv: ["true"], env: {}, timeoutMs: 60_000, onOutput: (): void => {} };
  await view
    .standBy([])
    .then((standby) => standby.run(command))
    .finally(() => view.discard());
}

function assemble(driver: Driver, description: Description, folder: string, warn: SandboxOptions["warn"]): Sandbox {
  const views = new Set<View>();
  const background = new Background();
  const site: Site = {
    driver,
    description,
    folder,
    onEnd(view: View, files: string, released: Promise<unknown>): void {
      views.delete(view);
      // What this leaves goes with the whole folder at the end, or is warned of then.
      background.add(released.then(() => (closing ? undefined : deleteTree(files))));
    },
  };
  let closing: Promise<void> | undefined;

  async function remove(path: string): Promise<void> {
    if ((await deleteTree(path)) === undefined) return;
    await driver.scrub?.(description, resolve(path));
    const obstacle = await deleteTree(path);
    if (obstacle !== undefined) warn(`Could not delete ${path} (${obstacle}). Delete it by hand to free the space.`);
  }

  async function close(): Promise<void> {
    await Promise.all([...views].map((view) => view.discard()));
    await background.settle();
    await Promise.all([remove(folder), driver.close()]);
  }

  const traits = JSON.stringify([driver.engine, driver.image, description.traits]);
  return {
    engine: driver.engine,
    fingerprint: createHash("sha256").update(traits).digest("hex").slice(0, 16),
    get overlays(): boolean {
      return driver.overlays;
    },
    async view(layer: Layer): Promise<View> {
      const opening = openView(site, layer);
      background.add(opening);
      const view = await opening;
      views.add(view);
      if (closing) await view.discard();
      return view;
    },
    whereIs: description.whereIs,
    exchange: async (): Promise<string> => makeUserFolder(join(folder, randomUUID()), description.user),
    remove,
    settle: () => background.settle(),
    close(): Promise<void> {
      closing ??= close();
      return closing;
    },
  };
}
