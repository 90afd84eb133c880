import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../../task/fault.ts";
import { type Link, systemFiles } from "../describe/system.ts";
import { makeOpenFolder, mustRun } from "../host.ts";
import type { Answer, Api } from "./api.ts";
import type { Client } from "./client.ts";

const PULL_MS = 20 * 60_000;

/** Finds, pulls or makes the image. */
export async function obtainImage(
  api: Api,
  client: Client,
  named: string | undefined,
  folder: string,
): Promise<string> {
  const inspect = (name: string): Promise<Answer<{ Id: string }>> =>
    api.call("GET", `/images/${encodeURIComponent(name)}/json`);
  if (!named) {
    const links = [...systemFiles().links, { path: "/var/tmp", to: "../tmp" }];
    const name = `nightloop-empty:${createHash("sha256").update(JSON.stringify(links)).digest("hex").slice(0, 12)}`;
    if (!(await inspect(name)).ok) await importEmpty(client, name, links, folder);
    return name;
  }
  let found = await inspect(named);
  if (!found.ok) {
    const pulled = await client(["pull", "--quiet", "--", named], PULL_MS);
    found = pulled.ok ? await inspect(named) : { ...found, error: pulled.error };
  }
  // A tag may move during the run, so a user's image goes by its id. Ours keeps its name when it is made again.
  if (found.ok) return found.body.Id;
  throw new Fault(`The image ${named} could not be pulled: ${found.error}`, {
    remedy: "Check sandbox.image. For a private image, run docker login in an earlier step.",
  });
}

async function importEmpty(client: Client, name: string, links: Link[], folder: string): Promise<void> {
  const root = join(folder, "image");
  makeOpenFolder(join(root, "var"));
  for (const { path, to } of links) symlinkSync(to, join(root, path));
  await mustRun("tar", ["-cf", `${root}.tar`, "--force-local", "--owner=0", "--group=0", "-C", root, "."]);
  const imported = await client(["import", `${root}.tar`, name]);
  if (imported.ok) return;
  throw new Fault(`Docker could not import the sandbox's empty image: ${imported.error}`, {
    remedy: "Check that the engine has disk space and allows docker import, or set sandbox.engine to bubblewrap.",
  });
}
