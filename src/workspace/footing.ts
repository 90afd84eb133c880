import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { differenceOf, objectsOf, packOf } from "../git/packs.ts";
import type { Layer } from "../sandbox/types.ts";
import type { Sha } from "../task/task.ts";
import { short } from "../task/words.ts";
import { type Job, OBJECTS } from "./inside/protocol.ts";
import { openBooth, type Ran, runJob, succeeded } from "./job.ts";
import { type Prepared, SETUP_TIMEOUT_MS } from "./prepare.ts";
import type { Site } from "./site.ts";

/** How a sandbox comes to stand on a commit: a layer, and what is still to be laid over it. */
export type Footing = { layer: Layer; lay?: Job["lay"]; pack?: Buffer | undefined };

/** The commit over the prepared layer, with no `setup` run for it. `isFresh`: `setup` would do the same there. */
export async function overPrepared(
  site: Site,
  prepared: Prepared,
  commit: Sha,
): Promise<Footing & { isFresh: boolean }> {
  const layer = [prepared.files];
  const { paths, objects } = await differenceOf(site.repository, prepared.base, commit);
  const isFresh = !paths.some((path) => prepared.isInstallInput?.(path) ?? true);
  if (commit === prepared.commit) return { layer, isFresh };
  const pack = await packOf(site.repository, [...new Set([...prepared.missing, ...objects])]);
  return { layer, isFresh, lay: { commit }, pack };
}

export function headLayers(site: Site): string {
  return join(site.scratch, "heads");
}

/** A check must never see what was built from other source, so `setup` runs again unless it provably need not. */
export async function footingOn(
  site: Site,
  prepared: Prepared,
  commit: Sha,
): Promise<Footing | { failedSetup: Ran<unknown> }> {
  const { setup } = site.contract;
  const footing = await overPrepared(site, prepared, commit);
  if (footing.isFresh || setup === undefined) return footing;

  site.log.say(`Running setup on ${short(commit)}.`);
  const overCaches = await setUp(site, prepared, setup, { ...footing, lay: { commit, afresh: prepared.rewrites } });
  if (!("failedSetup" in overCaches) || overCaches.failedSetup.exit.kind !== "exited") return overCaches;
  // Some commands refuse to run over their own earlier result, which is no fault of the change.
  site.log.say(`Running setup on ${short(commit)} again, from nothing.`);
  const pack = await packOf(site.repository, await objectsOf(site.repository, commit));
  return setUp(site, prepared, setup, { layer: [], lay: { commit }, pack });
}

async function setUp(
  site: Site,
  prepared: Prepared,
  setup: string,
  footing: Footing,
): Promise<Footing | { failedSetup: Ran<unknown> }> {
  const view = await site.sandbox.view(footing.layer);
  try {
    const ran = await runJob(site, await openBooth(view), {
      job: { lay: footing.lay, run: { command: setup, env: {} } },
      inputs: { [OBJECTS]: footing.pack },
      proxy: { hosts: [...prepared.hosts, ...site.contract.sandbox.network] },
      timeoutMs: SETUP_TIMEOUT_MS,
      collect: async () => undefined,
    });
    if (!succeeded(ran.exit)) return { failedSetup: ran };
    await mkdir(headLayers(site), { recursive: true });
    return { layer: await view.freeze(join(headLayers(site), randomUUID())) };
  } finally {
    await view.discard();
  }
}
