import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Sha } from "../../task/task.ts";
import { CHECKS_FOLDER } from "../../workspace/inside/protocol.ts";
import { tool } from "../../workspace/job.ts";
import { readOutput } from "../../workspace/outputs.ts";
import { browserKit, type Script } from "../../workspace/probe.ts";
import type { Site } from "../../workspace/site.ts";
import type { Hired, Turn } from "../../workspace/turn.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const MOST_SCRIPT_BYTES = 200_000;
const LOOK_EVERY_MS = 2_000;

/** By file name, such as `1.sh`. */
export type Scripts = Map<string, Buffer>;

export type Pass = {
  workspace: Workspace;
  hired: Hired;
  base: Sha;
  head: Sha;
  prompt: string;
  minutes: number;
  dollars: number;
  /** What earlier passes wrote. */
  scripts: Script[];
  /** Given all the scripts and the spend so far, as they change. */
  onScripts: (scripts: Scripts, dollars: number) => void;
};

/** One turn of the verifier, on a view of the head that is thrown away. Only its scripts come back. */
export async function verifierPass({ workspace, hired, base, head, prompt, ...pass }: Pass): Promise<Turn> {
  const { site } = workspace;
  // A mount of its own, which cannot be swapped for a link to somewhere on the host.
  const folder = await site.sandbox.exchange();
  for (const { name, content } of pass.scripts) await writeFile(join(folder, name), content);
  const kit = browserKit(site);
  const bench = await workspace.bench({
    base,
    parent: head,
    scope: { patterns: [], scripts: [] },
    hired,
    mounts: [...kit.mounts, { source: folder, target: CHECKS_FOLDER, writable: true }],
  });
  let spent = (): number => 0;
  let looking = Promise.resolve();

  async function look(): Promise<void> {
    pass.onScripts(await readScripts(site, folder), spent());
  }

  const timer = setInterval(() => (looking = looking.then(look)), LOOK_EVERY_MS);
  try {
    return await bench.turn({
      prompt,
      timeoutMs: pass.minutes * 60_000,
      dollars: pass.dollars,
      env: { NIGHTLOOP_CHECKS: CHECKS_FOLDER, NIGHTLOOP_RESET: site.contract.sandbox.reset ?? "" },
      inputs: { ...kit.inputs, "nightloop-check": tool("try") },
      onStart: (live) => (spent = live.dollars),
    });
  } finally {
    clearInterval(timer);
    await looking.then(look);
    await bench.close();
    await site.sandbox.remove(folder);
  }
}

async function readScripts({ scanner }: Site, folder: string): Promise<Scripts> {
  const scripts: Scripts = new Map();
  const names = (await readdir(folder).catch(() => [])).filter((name) => /^[1-9]\d{0,2}\.(sh|mjs)$/.test(name));
  for (const name of names.sort()) {
    const script = await readOutput(join(folder, name), MOST_SCRIPT_BYTES);
    if (script.kind !== "read") continue;
    const text = String(script.content);
    const hasCode = /^\s*[^#\s]/m.test(text);
    // An empty script would pass, and one that holds a credential may not leave the runner.
    if (hasCode && (await scanner.find(text)).length === 0) scripts.set(name, script.content);
  }
  return scripts;
}
