import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { objectsOf, packOf } from "../git/packs.ts";
import type { Entry } from "../git/trees.ts";
import { BrokenBase } from "../task/fault.ts";
import type { Sha } from "../task/task.ts";
import { elapsed, short, tail } from "../task/words.ts";
import { OBJECTS, type Rewrites, SURVEY } from "./inside/protocol.ts";
import { type InstallInputs, installInputs } from "./install-only.ts";
import { describeExit, openBooth, type Ran, runJob, succeeded } from "./job.ts";
import { type Cached, findLayer, keepLayer } from "./layer-cache.ts";
import { readJson } from "./outputs.ts";
import type { Site } from "./site.ts";

export const SETUP_TIMEOUT_MS = 30 * 60_000;
/** Dependencies that no lockfile pins are installed anew this often. */
const LAYER_LIFE_MS = 7 * 86_400_000;
const LAYER_FORMAT = 2;

/** A base with `setup` done. */
export type Prepared = Omit<Cached, "objects"> & {
  base: Sha;
  tree: Map<string, Entry>;
  /** The base's objects that a layer made on an earlier commit lacks. */
  missing: Sha[];
  isInstallInput: InstallInputs | undefined;
};

const Survey = z.object({ created: z.array(z.string()), modified: z.array(z.tuple([z.string(), z.string()])) });

export async function readSurvey(out: string): Promise<Rewrites> {
  const survey = await readJson(join(out, SURVEY), Survey, 50_000_000);
  return survey.kind === "read" ? survey.value : { created: [], modified: [] };
}

export async function prepare(site: Site, base: Sha, tree: Map<string, Entry>): Promise<Prepared> {
  const { contract, repository, sandbox } = site;
  const inputs = await installInputs(contract.setup, tree, repository);
  const content = inputs ? [...tree].filter(([path]) => inputs(path)) : await repository.treeOf(base);
  const week = Math.floor(Date.now() / LAYER_LIFE_MS);
  const identity = [
    LAYER_FORMAT,
    site.project,
    sandbox.fingerprint,
    contract.setup,
    contract.sandbox.env,
    Object.keys(site.setupSecrets),
    week,
    content,
  ];
  const key = createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 32);
  const found = await findLayer(site, key);
  if (found) site.log.say(`Using the prepared layer from ${short(found.commit)}.`);
  const { objects, ...cached } = found ?? (await build(site, base, key));
  const known = new Set(cached.commit === base ? [] : objects);
  const missing =
    cached.commit === base ? [] : (await objectsOf(repository, base)).filter((object) => !known.has(object));
  return { ...cached, missing, base, tree, isInstallInput: inputs };
}

async function build(site: Site, base: Sha, key: string): Promise<Cached> {
  const { setup } = site.contract;
  site.log.say(setup === undefined ? `Checking out ${short(base)}.` : `Running setup on ${short(base)}: ${setup}`);
  const objects = await objectsOf(site.repository, base);
  const [view, pack] = await Promise.all([site.sandbox.view([]), packOf(site.repository, objects)]);
  try {
    const ran = await runJob(site, await openBooth(view), {
      job: {
        lay: { commit: base },
        settle: true,
        ...(setup === undefined
          ? {}
          : { run: { command: setup, env: site.setupSecrets }, scrub: Object.values(site.setupSecrets), survey: true }),
      },
      inputs: { [OBJECTS]: pack },
      proxy: setup === undefined ? undefined : { hosts: "any", alsoHosts: site.contract.sandbox.network },
      timeoutMs: SETUP_TIMEOUT_MS,
      collect: readSurvey,
    });
    if (!succeeded(ran.exit)) {
      throw new BrokenBase(
        base,
        `setup failed on the base ${short(base)} (${describeExit(ran.exit, SETUP_TIMEOUT_MS)}): ${setup}\n${tail(ran.output.trim(), 2000)}`,
        {
          remedy:
            adviceOn(site, ran) ??
            "Mend setup in the contract. `nightloop try` runs it the same way on your own machine.",
        },
      );
    }
    site.log.say(`Prepared in ${elapsed(ran.seconds)}.`);
    return await keepLayer(
      site,
      key,
      { commit: base, rewrites: ran.collected, hosts: ran.hosts.used, objects },
      (destination) => view.freeze(destination),
    );
  } finally {
    await view.discard();
  }
}

export function missingCommand(output: string): string | undefined {
  return /([\w.+-]+): (?:command )?not found/.exec(output)?.[1];
}

/** The remedy, when a command failed because of the sandbox and not the code. */
export function adviceOn(
  { sandbox, contract }: Site,
  { output, hosts }: Pick<Ran<unknown>, "output" | "hosts">,
): string | undefined {
  const missing = missingCommand(output);
  const where = missing === undefined ? undefined : sandbox.whereIs(missing);
  if (where && where.kind !== "absent" && contract.sandbox.image)
    return `${missing} is on the runner, but not in the sandbox, which has only what ${contract.sandbox.image} holds. Use an image that has it.`;
  if (where?.kind === "hidden") {
    return `${missing} is on the runner, at ${where.path}, but the sandbox cannot see that folder. Install it under /usr/local or /opt, with a setup action, or in setup.`;
  }
  if (missing)
    return `The sandbox has no ${missing}. Install it in setup, in a workflow step before nightloop, or in sandbox.image.`;
  if (hosts.refused.length > 0)
    return `The sandbox refused ${hosts.refused.join(", ")}. If that is the cause, add it to sandbox.network.`;
  return undefined;
}
