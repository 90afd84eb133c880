import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { Fault, messageOf } from "../task/fault.ts";
import type { Files } from "./driver.ts";
import { copyTree, utility } from "./host.ts";
import { HOME, type Layer, REPO, VIEW } from "./types.ts";
import { makeUserFolder, type User } from "./user.ts";

const REBUILD = "Delete nightloop's cache folder; the next run prepares the layer afresh.";

/** Lays out a view of a layer under `parent`. Only a copy takes time. */
export async function layOut(parent: string, layer: Layer, user: User, overlays: boolean): Promise<Files> {
  const [top, ...beneath] = layer;
  const absent = layer.find((folder) => !existsSync(folder));
  if (absent) throw new Fault(`A folder of the prepared layer is missing: ${absent}`, { remedy: REBUILD });

  if (top !== undefined && overlays) {
    const work = makeUserFolder(join(parent, "work"), user);
    return { folder: makeUserFolder(join(parent, "upper"), user), overlay: { layer, work } };
  }
  if (beneath.length > 0) {
    throw new Fault("The prepared layer is a stack of overlays, which cannot be mounted here.", { remedy: REBUILD });
  }
  const folder = makeUserFolder(join(parent, "files"), user);
  if (top !== undefined) await copyLayer(top, folder);
  else for (const path of [REPO, HOME]) makeUserFolder(join(folder, relative(VIEW, path)), user);
  return { folder };
}

async function copyLayer(source: string, folder: string): Promise<void> {
  try {
    await copyTree(source, folder).catch(async () => {
      // A command may leave files that even their owner cannot read.
      await utility("chmod", ["-R", "u+rwX", "--", source, folder]);
      await copyTree(source, folder);
    });
  } catch (cause) {
    throw new Fault(`The prepared layer could not be copied: ${messageOf(cause)}`, {
      remedy: `Free some disk space if it is short. ${REBUILD}`,
      cause,
    });
  }
}
