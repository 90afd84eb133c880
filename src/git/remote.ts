import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "../task/fault.ts";
import type { Sha } from "../task/task.ts";
import type { GitResult } from "./command.ts";
import type { Repository } from "./repository.ts";

/** Sets `ref` to `to` (or deletes it) only if it is at `from` (or absent, or anywhere). */
export type RefUpdate = { ref: string; from: Sha | "any" | undefined; to: Sha | undefined };

export type Refusal = {
  /** `moved`: a branch is not where it was expected. */
  kind: "workflows" | "secret" | "rule" | "moved" | "other";
  /** The remote's own words. */
  message: string;
};

export type PushResult =
  | { kind: "pushed" }
  | { kind: "stale"; refs: string[] }
  | { kind: "refused"; refusal: Refusal }
  /** The push may or may not have landed. */
  | { kind: "unknown"; message: string };

const UNAUTHORISED = /could not read Username|Authentication failed|error: 401/;
const PAUSES_MS = [500, 2_000, 8_000];

/** The repository on GitHub, over git's own protocol. */
export class Remote {
  readonly repository: Repository;
  readonly #url: string;
  readonly #token: (refused?: string) => Promise<string>;
  #fetching: Promise<unknown> = Promise.resolve();

  constructor(repository: Repository, url: string, token: (refused?: string) => Promise<string>) {
    this.repository = repository;
    this.#url = url;
    this.#token = token;
  }

  /** The ref's commit, fetched without history, or nothing if there is no such ref. */
  async fetchRef(ref: string): Promise<Sha | undefined> {
    // As a pattern, a missing ref is an empty answer and not an error to be told apart by its wording.
    await this.#fetch(["--prune", this.#url, `+${ref}*:${ref}*`]);
    return (await this.repository.attempt(["rev-parse", "-q", "--verify", ref])).stdout.toString().trim() || undefined;
  }

  /** Fetches, without history, those commits that are not here yet. */
  async fetchCommits(commits: readonly Sha[]): Promise<void> {
    const present = await Promise.all(commits.map((commit) => this.repository.has(commit)));
    const missing = new Set(commits.filter((_, at) => !present[at]));
    // Kept under refs, so that the next fetch can say what we have and get only the difference.
    if (missing.size > 0)
      await this.#fetch(["--depth=1", this.#url, ...[...missing].map((sha) => `${sha}:refs/fetched/${sha}`)]);
  }

  /** All of the updates, or none. */
  async push(updates: readonly RefUpdate[]): Promise<PushResult> {
    const leases = updates
      .filter(({ from }) => from !== "any")
      .map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ""}`);
    const specs = updates.map(({ ref, from, to }) => `${from === "any" ? "+" : ""}${to ?? ""}:${ref}`);
    const result = await this.#run(["push", "--porcelain", "--atomic", ...leases, this.#url, ...specs]);
    if (result.code === 0) return { kind: "pushed" };
    this.#throwIfDenied(result);
    // The refs that only fell with another say nothing of the cause.
    const rejected = [...result.stdout.toString().matchAll(/^!\t\w*:(\S+)\t(?!.*\(atomic )(.*)$/gm)];
    const stale = rejected.filter((row) => row[2]?.includes("stale info")).map((row) => row[1] ?? "");
    if (stale.length > 0) return { kind: "stale", refs: stale };
    const said = result.stderr.split("\n").filter((line) => /^remote:\s*\S/.test(line));
    const message =
      [...said.map((line) => line.slice(7).trim()), ...new Set(rejected.map((row) => row[2]))].join("\n") ||
      result.stderr;
    const isPassing =
      /due to timeout|remote failure|cannot lock ref|failed to (lock|update ref)|internal server error/i;
    if (rejected.length === 0 || isPassing.test(message)) return { kind: "unknown", message };
    return { kind: "refused", refusal: { kind: refusalKind(message), message } };
  }

  /** One at a time, because shallow fetches share a lock. */
  #fetch(args: string[]): Promise<void> {
    const fetch = async (): Promise<void> => {
      for (const pause of [...PAUSES_MS, undefined]) {
        const result = await this.#run(["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", ...args]);
        if (result.code === 0) return;
        this.#throwIfDenied(result);
        if (pause === undefined)
          throw new Fault(`git could not fetch from GitHub: ${result.stderr}`, {
            remedy: "Check that GitHub is up and that this machine can reach it, then run again.",
          });
        await sleep(pause);
      }
    };
    const next = this.#fetching.then(fetch, fetch);
    this.#fetching = next;
    return next;
  }

  async #run(args: string[]): Promise<GitResult> {
    const token = await this.#token();
    const result = await this.#runWith(token, args);
    const fresh = UNAUTHORISED.test(result.stderr) ? await this.#token(token) : token;
    return fresh === token ? result : this.#runWith(fresh, args);
  }

  #runWith(token: string, args: string[]): Promise<GitResult> {
    const basic = Buffer.from(`x-access-token:${token}`).toString("base64");
    // In the environment, so that the token is in no process list and no file.
    const env = {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `http.${this.#url}.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${basic}`,
    };
    return this.repository.attempt(args, { env });
  }

  #throwIfDenied({ stderr }: GitResult): void {
    if (/No space left on device/.test(stderr)) throw new Error(stderr);
    if (UNAUTHORISED.test(stderr)) {
      throw new Fault("GitHub did not accept the token.", {
        remedy: "Pass a token that has not expired as github-token (GITHUB_TOKEN for the CLI).",
      });
    }
    if (/error: 403|repository '.*' not found/.test(stderr)) {
      throw new Fault(`GitHub denied git access to ${this.#url}.`, {
        remedy: "Check the repository's name, and grant contents: write to the job or the token.",
      });
    }
  }
}

/** GitHub tells its refusals apart only in prose. */
function refusalKind(message: string): Refusal["kind"] {
  if (/create or update workflow/.test(message)) return "workflows";
  if (/cannot contain secrets|GH009/i.test(message)) return "secret";
  return /GH013|GH001/.test(message) ? "rule" : "other";
}
