import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { millis } from "../contract/values.ts";
import { type Mount, TOOLS } from "../sandbox/types.ts";
import type { Probe } from "../task/evidence.ts";
import { BrokenBase, Fault } from "../task/fault.ts";
import type { Sha } from "../task/task.ts";
import { short } from "../task/words.ts";
import { checkOf } from "./check.ts";
import { APP, type App, BROWSER, IN, PROGRAM, SCREENSHOT, SEEN } from "./inside/protocol.ts";
import { type Output, type Parsed, readJson, readOutput } from "./outputs.ts";
import { adviceOn } from "./prepare.ts";
import type { Site } from "./site.ts";
import type { Workspace } from "./workspace.ts";

const SCRIPT_SECONDS = 300;
const MOST_SCREENSHOT_BYTES = 3_000_000;
const PNG = Buffer.from("89504e470d0a1a0a", "hex");

const notes = z.array(z.string().max(1000)).max(50);
const Seen = z.object({ unstarted: z.enum(["app", "browser"]).optional(), console: notes, failedRequests: notes });

export type Script = { name: string; content: Buffer | string };
export type Probed = { probe: Probe; screenshot: Buffer | undefined };

/** What a sandbox needs in order to start the app and drive a browser. */
export function browserKit({ contract }: Site): { inputs: Record<string, string | undefined>; mounts: Mount[] } {
  const app: App | undefined = contract.app && { ...contract.app, timeoutMs: millis(contract.app.timeout) };
  return {
    inputs: { [APP]: app && JSON.stringify(app) },
    mounts: [{ source: fileURLToPath(new URL("./browser", import.meta.url)), target: BROWSER }],
  };
}

/** Runs an acceptance script on a commit, in a clean sandbox with the app started. With no script, only starts the app. */
export async function probe(workspace: Workspace, base: Sha, commit: Sha, script?: Script): Promise<Probed> {
  const { site } = workspace;
  const { app, acceptance } = site.contract;
  const kit = browserKit(site);
  const seconds =
    Math.min(SCRIPT_SECONDS, acceptance ? acceptance.minutes * 60 : SCRIPT_SECONDS) +
    millis(app?.timeout ?? "0s") / 1000;
  const trial = { run: script?.name ?? "app.start", repeat: 1, timeout: `${seconds}s` };
  const order = {
    job: {
      run: {
        command: [`${TOOLS}/node`, `${IN}/${PROGRAM}`, "probe", ...(script ? [`${IN}/${script.name}`] : [])],
        env: {},
      },
    },
    inputs: { ...kit.inputs, ...(script && { [script.name]: script.content }) },
    mounts: script?.name.endsWith(".mjs") ? kit.mounts : [],
    timeoutMs: seconds * 1000,
    onLine: (line: string): void => site.log.detail(`[${short(commit)} ${trial.run}] ${line}`),
    collect: (out: string): Promise<[Parsed<z.infer<typeof Seen>>, Output]> =>
      Promise.all([readJson(join(out, SEEN), Seen, 500_000), readOutput(join(out, SCREENSHOT), MOST_SCREENSHOT_BYTES)]),
  };
  const run = await workspace.execute(base, commit, order, "probes");
  const [seen, picture] = run.collected ?? [];
  const check = await checkOf(site, [run], commit, trial, commit === base ? "the base" : "the head");
  // It is written once `sandbox.reset` has passed and the app answers.
  const nothing: z.infer<typeof Seen> = { unstarted: seen && "app", console: [], failedRequests: [] };
  const { unstarted, ...noted } = seen?.kind === "read" ? seen.value : nothing;
  return {
    probe: { ...check, ...noted, unstarted: check.result === "pass" ? undefined : unstarted },
    screenshot: picture?.kind === "read" && picture.content.subarray(0, 8).equals(PNG) ? picture.content : undefined,
  };
}

/** What does not start on the base is the loop's fault, and no change can be blamed for it. */
export function startFault(site: Site, { unstarted, output, refusedHosts, sha }: Probe): Fault {
  if (unstarted === "browser") {
    return new Fault(`The browser does not start in the sandbox:\n${output}`, {
      remedy: "Install Chrome or Chromium (not as a snap) on the runner, or in sandbox.image if you name one.",
    });
  }
  const [what, usual] = output.includes("sandbox.reset failed")
    ? ["sandbox.reset fails", "Check that command, and that the services of sandbox.ports are up."]
    : ["The app does not start", "Check app.start and app.url in the contract, or raise app.timeout."];
  return new BrokenBase(sha, `${what} on the base ${short(sha)}:\n${output}`, {
    remedy: adviceOn(site, { output, hosts: { used: [], refused: refusedHosts } }) ?? usual,
  });
}

export async function requireApp(workspace: Workspace, base: Sha): Promise<void> {
  if (!workspace.site.contract.app) return;
  const { probe: started } = await workspace.once(`app ${base}`, () => probe(workspace, base, base));
  if (started.result !== "pass") throw startFault(workspace.site, started);
}
