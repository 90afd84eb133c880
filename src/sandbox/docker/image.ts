import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../../task/fault.ts";
import { type Link, systemFiles } from "../describe/system.ts";
import { makeOpenFolder, mustRun } from "../host.ts";
import type { Client, Reply } from "./client.ts";

const PULL_MS = 20 * 60_000;

export type Unreachable = { unreachable: string };

/** Finds, pulls or makes the image. When it is there already, this one call also shows that the engine answers. */
export async function obtainImage(
  client: Client,
  named: string | undefined,
  folder: string,
): Promise<string | Unreachable> {
  const links = [...systemFiles().links, { path: "/var/tmp", to: "../tmp" }];
  const name =
    named || `nightloop-empty:${createHash("sha256").update(JSON.stringify(links)).digest("hex").slice(0, 12)}`;
  const inspect = (): Promise<Reply> => client.call(["image", "inspect", "--format", "{{.Id}}", "--", name], 30_000);
  const present = await inspect();
  // A tag may move during the run, so a user's image goes by its id. Ours keeps its name when it is made again.
  if (present.ok) return named ? present.output : name;

  const engine = await client.call(["version", "--format", "{{.Server.Version}}"], 30_000);
  if (!engine.ok) return { unreachable: engine.error };
  if (!named) {
    await importEmpty(client, name, links, folder);
    return name;
  }
  const pulled = await client.call(["pull", "--quiet", "--", name], PULL_MS);
  const found = pulled.ok ? await inspect() : pulled;
  if (found.ok) return found.output;
  throw new Fault(`The image ${name} could not be pulled: ${found.error}`, {
    remedy: "Check sandbox.image. For a private image, run docker login in an earlier step.",
  });
}

async function importEmpty(client: Client, name: string, links: Link[], folder: string): Promise<void> {
  const root = join(folder, "image");
  makeOpenFolder(join(root, "var"));
  for (const { path, to } of links) symlinkSync(to, join(root, path));
  await mustRun("tar", ["-cf", `${root}.tar`, "--force-local", "--owner=0", "--group=0", "-C", root, "."]);
  const imported = await client.call(["import", `${root}.tar`, name]);
  if (imported.ok) return;
  throw new Fault(`Docker could not import the sandbox's empty image: ${imported.error}`, {
    remedy: "Check that the engine has disk space and allows docker import, or set sandbox.engine to bubblewrap.",
  });
}
