import type { Agent } from "../agents/types.ts";
import type { Log } from "../task/log.ts";
import { clip, tail } from "../task/words.ts";
import { readReport } from "./report.ts";

/** An agent that has reported gets this long to fall silent and exit, and at most this long in all. */
const QUIET_GRACE_MS = 8_000;
const LONGEST_GRACE_MS = 45_000;

export type Heard = {
  /** The agent's own claim to have failed. */
  error: string | undefined;
  said: string | undefined;
  session: string | undefined;
  /** The end of its stderr. */
  complaints: string;
};

/** Follows what an agent prints during one turn, and shows its progress. */
export class Listener {
  readonly heard: Heard = { error: undefined, said: undefined, session: undefined, complaints: "" };
  readonly #agent: Agent;
  readonly #log: Log;
  #finishedAt: number | undefined;
  #lastOutputAt = Date.now();

  constructor(agent: Agent, log: Log) {
    this.#agent = agent;
    this.#log = log;
  }

  hear(line: string, stream: "stdout" | "stderr"): void {
    const { heard } = this;
    this.#lastOutputAt = Date.now();
    if (stream === "stderr") heard.complaints = tail(`${heard.complaints}${clip(line, 2000)}\n`, 4000);
    const events = stream === "stdout" ? this.#agent.read(line) : [{ kind: "progress", text: line } as const];
    if (!events.some((event) => event.kind === "progress" && event.text === line)) this.#log.detail(line);
    for (const event of events) {
      if (event.kind === "progress") this.#log.say(event.text.replace(/^/gm, "  | "));
      else if (event.kind === "session") heard.session = event.id;
      else if (event.kind === "said") heard.said = event.text;
      else {
        heard.error = event.error;
        this.#finishedAt ??= Date.now();
      }
    }
  }

  /** Whether it has said that it is finished, on its stream or in its report, and has had its time to exit. */
  async isLingering(out: string): Promise<boolean> {
    if (this.#finishedAt === undefined && (await readReport(out)).kind === "read") this.#finishedAt ??= Date.now();
    if (this.#finishedAt === undefined) return false;
    const quietSince = Math.max(this.#finishedAt, this.#lastOutputAt);
    return Date.now() > Math.min(quietSince + QUIET_GRACE_MS, this.#finishedAt + LONGEST_GRACE_MS);
  }
}
