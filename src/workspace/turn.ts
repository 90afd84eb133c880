import { join } from "node:path";
import * as z from "zod";
import type { Agent } from "../agents/types.ts";
import type { Proxy as HostProxy, ModelAccess, Trouble } from "../proxy/types.ts";
import { type Exit, HOME, type Mount, REPO, type View } from "../sandbox/types.ts";
import { Flag } from "../task/task.ts";
import { clip, tail } from "../task/words.ts";
import { type Parcel, readParcel } from "./capture.ts";
import { BASELINE, type Baseline, type Job, OUT, REPORT } from "./inside/protocol.ts";
import { type Order, PROXY_URL, runJob, tool } from "./job.ts";
import { type Parsed, readJson } from "./outputs.ts";
import type { Site } from "./site.ts";

const INSTALLED = "/nightloop/agent";
const MOST_REPORT_BYTES = 4_000_000;
/** An agent that has reported gets this long to fall silent and exit, and at most this long in all. */
const QUIET_GRACE_MS = 8_000;
const LONGEST_GRACE_MS = 45_000;

const Report = z.object({
  status: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["done", "continue", "blocked"])),
  summary: z.string().nullish(),
  flagged: z.array(Flag).nullish(),
});
export type Report = z.infer<typeof Report>;

/** An agent that is ready to run. */
export type Hired = {
  agent: Agent;
  installed: string | undefined;
  access: Omit<ModelAccess, "dollars" | "providers"> | undefined;
};

/** What can be known of a turn while it runs. */
export type Live = { began(): boolean; dollars(): number; session(): string | undefined };

export type TurnOrder = {
  prompt: string;
  timeoutMs: number;
  dollars: number;
  session?: string | undefined;
  env?: Record<string, string>;
  inputs?: Order<unknown>["inputs"];
  mounts?: Mount[];
  /** Ends the turn early. */
  signal?: AbortSignal;
  onStart?: (live: Live) => void;
};

export type Turn = {
  exit: Exit;
  began: boolean;
  /** It had said that it was finished, and was ended for not exiting. */
  lingered: boolean;
  report: Parsed<Report>;
  parcel: Parcel | undefined;
  /** The agent's own claim to have failed. */
  error: string | undefined;
  said: string | undefined;
  session: string | undefined;
  trouble: Trouble | undefined;
  dollars: number;
  requests: number;
  seconds: number;
  refusedHosts: string[];
  /** The end of its stderr. */
  complaints: string;
};

export type Stage = {
  view: View;
  baseline: Baseline;
  rootFiles: string[];
  hosts: string[];
  capture: Job["capture"];
  /** What the view still needs before an agent may see it. */
  opening: Pick<Job, "lay" | "patch" | "files">;
  inputs: Order<unknown>["inputs"];
};

/** One process of the agent, metered, in a sandbox on the stage's view. */
export async function runTurn(
  site: Site,
  stage: Stage,
  { agent, installed, access }: Hired,
  order: TurnOrder,
): Promise<Turn> {
  const launch = agent.launch({
    installed: INSTALLED,
    repo: REPO,
    home: HOME,
    proxyUrl: PROXY_URL,
    credential: access?.credential.kind ?? "api-key",
    rootFiles: stage.rootFiles,
    session: order.session,
  });
  const heard: Pick<Turn, "error" | "said" | "session" | "complaints" | "lingered"> = {
    error: undefined,
    said: undefined,
    session: undefined,
    complaints: "",
    lingered: false,
  };
  const ending = new AbortController();
  const readReport = (out: string): Promise<Parsed<Report>> => readJson(join(out, REPORT), Report, MOST_REPORT_BYTES);
  let proxy: HostProxy | undefined;
  let watch: NodeJS.Timeout | undefined;
  let finishedAt: number | undefined;
  let lastOutputAt = Date.now();

  function hear(line: string, stream: "stdout" | "stderr"): void {
    lastOutputAt = Date.now();
    if (stream === "stderr") heard.complaints = tail(`${heard.complaints}${clip(line, 2000)}\n`, 4000);
    const events = stream === "stdout" ? agent.read(line) : [{ kind: "progress", text: line } as const];
    if (!events.some((event) => event.kind === "progress" && event.text === line)) site.log.detail(line);
    for (const event of events) {
      if (event.kind === "progress") site.log.say(event.text.replace(/^/gm, "  | "));
      else if (event.kind === "session") heard.session = event.id;
      else if (event.kind === "said") heard.said = event.text;
      else {
        heard.error = event.error;
        finishedAt ??= Date.now();
      }
    }
  }

  async function endIfLingering(out: string): Promise<void> {
    if (finishedAt === undefined && (await readReport(out)).kind === "read") finishedAt ??= Date.now();
    if (finishedAt === undefined) return;
    heard.lingered =
      Date.now() > Math.min(Math.max(finishedAt, lastOutputAt) + QUIET_GRACE_MS, finishedAt + LONGEST_GRACE_MS);
    if (heard.lingered) ending.abort();
  }

  try {
    const ran = await runJob(site, stage.view, {
      job: {
        ...stage.opening,
        capture: stage.capture,
        files: { ...stage.opening.files, ...launch.files },
        run: {
          command: launch.argv,
          env: { ...launch.env, ...order.env, NIGHTLOOP_REPORT: `${OUT}/${REPORT}` },
          stdin: order.prompt,
        },
      },
      inputs: {
        ...stage.inputs,
        [BASELINE]: JSON.stringify(stage.baseline),
        "nightloop-scope": tool("scope"),
        ...order.inputs,
      },
      mounts: [...(installed === undefined ? [] : [{ source: installed, target: INSTALLED }]), ...(order.mounts ?? [])],
      services: true,
      proxy: {
        hosts: stage.hosts,
        model: access && { ...access, providers: agent.providers, dollars: order.dollars },
        onHalt: () => ending.abort(),
      },
      timeoutMs: order.timeoutMs,
      signal: AbortSignal.any([site.signal, ending.signal, ...(order.signal ? [order.signal] : [])]),
      onLine: hear,
      onStart: (live) => {
        proxy = live.proxy;
        watch = setInterval(() => void endIfLingering(live.out), 500);
        order.onStart?.({
          began: live.began,
          dollars: () => live.proxy?.usage().dollars ?? 0,
          session: () => (live.proxy?.usage().requests ? heard.session : undefined),
        });
      },
      collect: (out) => Promise.all([readReport(out), readParcel(out)]),
    });
    for (const model of proxy?.unpricedModels() ?? [])
      site.log.say(`No price is known for ${model}, so it was metered at the dearest known price.`);
    const { dollars = 0, requests = 0 } = proxy?.usage() ?? {};
    return {
      ...heard,
      exit: ran.exit,
      began: ran.began,
      report: ran.collected[0],
      parcel: ran.exit.kind === "exited" ? ran.collected[1] : undefined,
      trouble: proxy?.trouble(),
      dollars,
      requests,
      seconds: ran.seconds,
      refusedHosts: ran.hosts.refused,
    };
  } finally {
    clearInterval(watch);
  }
}
