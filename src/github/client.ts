import { setTimeout as sleep } from "node:timers/promises";
import { Fault, messageOf } from "../task/fault.ts";
import type { Requester } from "./requester.ts";

export type Connection = {
  repository: string;
  apiUrl: string;
  graphqlUrl: string;
  /** Given a token that GitHub has just refused, gives a new one if it can. */
  token: (refused?: string) => Promise<string>;
};

/** GitHub's "no", for callers that expect some of them. */
export class Refused extends Fault {
  readonly status: number;

  constructor(status: number, message: string, remedy: string) {
    super(message, { remedy });
    this.status = status;
  }
}

/** A request that may or may not have been carried out. */
export class Unanswered extends Fault {}

export type Call = {
  /** The permission to name if GitHub denies the request. */
  needs: string;
  /** For a request that would make a duplicate if it were repeated blindly. */
  once?: boolean;
  /** For a request that must not be made much later than it was asked for: the most to wait, in all. */
  patienceMs?: number;
};

export interface Client {
  readonly repository: string;
  rest<T>(route: `${string} /${string}`, parameters: Record<string, unknown>, call: Call): Promise<T>;
  /** What is not found comes back as null. Any other error, even beside data, is thrown. */
  graphql<T>(query: string, variables: Record<string, unknown>, call: Call): Promise<T>;
}

type Failure = {
  status?: number;
  message: string;
  response?: { headers: Record<string, string | number | undefined> };
};
type GraphqlError = { type?: string; message: string };
type GraphqlReply<T> = { data?: T; errors?: GraphqlError[] };

export const PAUSES_MS = [500, 2_000, 8_000];
const LONGEST_WAIT_MS = 15 * 60_000;

export function openClient(connection: Connection, signal: AbortSignal, say: (text: string) => void): Client {
  const [owner, repo] = connection.repository.split("/");
  // Loaded while git fetches the ledger, which a run does first.
  const loading = import("./requester.ts");

  async function send<T>(ask: (request: Requester) => Promise<T>, call: Call): Promise<T> {
    const { requester } = await loading;
    const latest = Date.now() + (call.patienceMs ?? Number.POSITIVE_INFINITY);
    let isRenewed = false;
    for (let tries = 0; ; tries++) {
      const token = await connection.token();
      try {
        return await ask(requester(token, connection.apiUrl));
      } catch (error) {
        const failure = error as Failure;
        if (failure.status === 401 && !isRenewed && (await connection.token(token)) !== token) {
          isRenewed = true;
          continue;
        }
        const wait = throttleOf(failure, tries);
        if (wait === undefined && (failure.status ?? 500) < 500) throw refusal(failure, call);
        const pause = wait ?? (call.once ? undefined : PAUSES_MS[tries]);
        const longest = Math.min(LONGEST_WAIT_MS, latest - Date.now());
        if (pause === undefined || pause > longest || tries > PAUSES_MS.length) throw unanswered(failure, wait);
        if (wait !== undefined) say(`GitHub asked for a pause of ${Math.ceil(wait / 1000)} s.`);
        await sleep(pause, undefined, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  }

  return {
    repository: connection.repository,
    rest: (route, parameters, call) =>
      send(async (request) => (await request(route as string, { owner, repo, ...parameters })).data, call),
    graphql: <T>(query: string, variables: Record<string, unknown>, call: Call): Promise<T> =>
      send(async (request) => {
        const reply = await request({ method: "POST", url: connection.graphqlUrl, query, variables });
        const { data, errors = [] } = reply.data as GraphqlReply<T>;
        const error = errors.find((each) => each.type !== "NOT_FOUND");
        if (data && !error) return data;
        throw {
          status: statusOf(error),
          message: error?.message ?? "an empty reply",
          response: reply,
        } satisfies Failure;
      }, call),
  };
}

/** GraphQL answers 200 whatever went wrong. This is what REST would have said, so that both are retried alike. */
function statusOf(error: GraphqlError | undefined): number {
  if (/^(RATE_LIMIT|FORBIDDEN)/.test(error?.type ?? "")) return 403;
  return !error || /went wrong|timeout|timedout/i.test(error.message) ? 502 : 422;
}

/** How long GitHub asks us to wait, if this failure is a rate limit. */
function throttleOf({ status, message, response }: Failure, tries: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const headers = response?.headers ?? {};
  if (headers["retry-after"]) return Number(headers["retry-after"]) * 1000;
  if (headers["x-ratelimit-remaining"] === "0")
    return Math.max(1000, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now());
  return status === 429 || /rate limit/i.test(message) ? 60_000 * 2 ** tries : undefined;
}

function refusal({ status = 0, message }: Failure, call: Call): Refused {
  const said = `GitHub refused a request (${status}): ${message.replace(/ - https?:\S+$/, "")}`;
  return new Refused(status, said, remedyFor(status, message, call));
}

function remedyFor(status: number, message: string, call: Call): string {
  if (status === 401) return "Pass a token that has not expired as github-token (GITHUB_TOKEN for the CLI).";
  if (/not permitted to create or approve pull requests/.test(message)) {
    const setting = 'Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests"';
    return `Turn on ${setting}. Any work that is saved gets its pull request at the next run.`;
  }
  if (status === 403 || status === 404) return `Grant ${call.needs} to the job or the token.`;
  if (/Issues (are|has been) disabled/i.test(message)) return "Turn on Issues under Settings > General > Features.";
  if (/(doesn't exist|Cannot query field .*) on type/.test(message))
    return "Upgrade GitHub Enterprise Server: its API lacks that field.";
  return "Run again; if it recurs, report it with this log.";
}

function unanswered(failure: Failure, wait: number | undefined): Fault {
  if (wait !== undefined) {
    return new Fault(`GitHub's rate limit is used up for another ${Math.ceil(wait / 60_000)} min.`, {
      remedy: "Run again later; saved work resumes. Other workflows in this repository share the limit.",
    });
  }
  return new Unanswered(`GitHub did not answer: ${failure.message || messageOf(failure.status)}`, {
    remedy: "Check that GitHub is up and that this machine can reach it, then run again; saved work resumes.",
  });
}

/** For a request where one refusal means the thing is already as wanted. */
export function unless(status: number): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Refused && error.status === status) return undefined;
    throw error;
  };
}
