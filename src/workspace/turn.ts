import type { Agent } from "../agents/types.ts";
import type { Proxy as HostProxy, ModelAccess, Trouble } from "../proxy/types.ts";
import { type Exit, HOME, REPO } from "../sandbox/types.ts";
import { type Parcel, readParcel } from "./capture.ts";
import { type Job, OUT, REPORT, type Rewrites } from "./inside/protocol.ts";
import { type Booth, type Order, runJob, tool } from "./job.ts";
import { type Heard, Listener } from "./listener.ts";
import type { Parsed } from "./outputs.ts";
import { type Report, readReport } from "./report.ts";
import type { Site } from "./site.ts";
import { PROXY_URL } from "./ways-out.ts";

/** Where the agent's own files are mounted. */
export const INSTALLED = "/nightloop/agent";
const LOOK_EVERY_MS = 500;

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
  /** What `verify` did to the base's work tree. */
  rewrites?: readonly Rewrites[];
  env?: Record<string, string>;
  inputs?: Order<unknown>["inputs"];
  /** Ends the turn early. */
  signal?: AbortSignal;
  onStart?: (live: Live) => void;
};

export type Turn = Heard & {
  exit: Exit;
  began: boolean;
  /** It had said that it was finished, and was ended for not exiting. */
  lingered: boolean;
  report: Parsed<Report>;
  parcel: Parcel | undefined;
  trouble: Trouble | undefined;
  dollars: number;
  requests: number;
  seconds: number;
  refusedHosts: string[];
};

/** What a bench sets out for a turn. */
export type Stage = {
  booth: Booth;
  rootFiles: string[];
  hosts: string[];
  /** The steps before and after the agent. */
  job: Pick<Job, "lay" | "patch" | "files" | "capture">;
  inputs: Order<unknown>["inputs"];
};

/** One process of the agent, metered. */
export async function runTurn(site: Site, stage: Stage, { agent, access }: Hired, order: TurnOrder): Promise<Turn> {
  const launch = agent.launch({
    installed: INSTALLED,
    repo: REPO,
    home: HOME,
    proxyUrl: PROXY_URL,
    credential: access?.credential.kind ?? "api-key",
    rootFiles: stage.rootFiles,
    session: order.session,
  });
  const listener = new Listener(agent, site.log);
  const halt = new AbortController();
  const lingering = new AbortController();
  let proxy: HostProxy | undefined;
  let watch: NodeJS.Timeout | undefined;

  const ran = await runJob(site, stage.booth, {
    job: {
      ...stage.job,
      files: { ...stage.job.files, ...launch.files },
      run: {
        command: launch.argv,
        env: { ...launch.env, ...order.env, NIGHTLOOP_REPORT: `${OUT}/${REPORT}` },
        stdin: order.prompt,
      },
    },
    inputs: { ...stage.inputs, "nightloop-scope": tool("scope"), ...order.inputs },
    services: true,
    proxy: {
      hosts: stage.hosts,
      model: access && { ...access, providers: agent.providers, dollars: order.dollars },
      onHalt: () => halt.abort(),
    },
    timeoutMs: order.timeoutMs,
    signal: AbortSignal.any([site.signal, halt.signal, lingering.signal, ...(order.signal ? [order.signal] : [])]),
    onLine: (line, stream) => listener.hear(line, stream),
    onStart: (live) => {
      proxy = live.proxy;
      watch = setInterval(async () => (await listener.isLingering(live.out)) && lingering.abort(), LOOK_EVERY_MS);
      order.onStart?.({
        began: live.began,
        dollars: () => proxy?.usage().dollars ?? 0,
        session: () => (proxy?.usage().requests ? listener.heard.session : undefined),
      });
    },
    collect: (out) => Promise.all([readReport(out), readParcel(out)]),
  }).finally(() => clearInterval(watch));

  for (const model of proxy?.unpricedModels() ?? [])
    site.log.say(`No price is known for ${model}, so it was metered at the dearest known price.`);
  const { dollars = 0, requests = 0 } = proxy?.usage() ?? {};
  const [report, parcel] = ran.collected;
  return {
    ...listener.heard,
    exit: ran.exit,
    began: ran.began,
    lingered: lingering.signal.aborted,
    report,
    parcel: ran.exit.kind === "exited" ? parcel : undefined,
    trouble: proxy?.trouble(),
    dollars,
    requests,
    seconds: ran.seconds,
    refusedHosts: ran.hosts.refused,
  };
}
