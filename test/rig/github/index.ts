import { once } from "node:events";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { commitFiles, type Files } from "./git/commit.ts";
import { createRepository } from "./git/repository.ts";
import { loadSchema } from "./graphql/index.ts";
import { createInterceptor } from "./intercept.ts";
import { people } from "./people.ts";
import { followBranches } from "./pulls.ts";
import { serve } from "./server.ts";
import { createState, FULL_NAME } from "./state.ts";

export type { Files } from "./git/commit.ts";
export type { Action, Match } from "./intercept.ts";
export { BOT } from "./state.ts";
export type { Call, Comment, Issue, Pull, Status } from "./types.ts";

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

/** One private repository on loopback, with real git, GitHub's own GraphQL schema, and GitHub's refusals. */
export async function startGitHub({
  files = {},
  defaultBranch = "main",
}: {
  files?: Files;
  defaultBranch?: string;
} = {}) {
  // Now, so that no timed request pays for it.
  loadSchema();
  const repository = createRepository(defaultBranch);
  commitFiles(repository, { ref: `refs/heads/${defaultBranch}`, files, by: "maintainer", message: "Start" });

  // An idle connection that timed out would be a dropped request that no test asked for.
  const server = createServer({ keepAliveTimeout: 0 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const state = createState(repository, url);
  const traps = createInterceptor();
  server.on("request", (request, response) => serve(state, traps, request, response));

  const { close: closeItem, ...acts } = people(state);

  /** With no argument, stops the server; with an issue or pull request, closes that. */
  function close(): Promise<void>;
  function close(...args: Parameters<typeof closeItem>): void;
  function close(...args: [] | Parameters<typeof closeItem>) {
    // A test hook passes its own context as an argument.
    const isItem = (target: number | object) => typeof target === "number" || "number" in target;
    if (args.length !== 0 && isItem(args[0])) return closeItem(...args);
    server.close();
    server.closeAllConnections();
    return rm(repository.path, { recursive: true, force: true, maxRetries: 5 });
  }

  const { settings, clock, issues, pulls, labels, comments, statuses, mentions } = state;
  const { requests, pushes, fetches, unimplemented, appTokens } = state;
  return {
    ...acts,
    ...{ settings, clock, issues, pulls, labels, comments, statuses, mentions },
    ...{ requests, pushes, fetches, unimplemented, appTokens },
    env: {
      GITHUB_REPOSITORY: FULL_NAME,
      GITHUB_API_URL: url,
      GITHUB_GRAPHQL_URL: `${url}/graphql`,
      GITHUB_SERVER_URL: url,
      GITHUB_TOKEN: settings.token,
    },
    defaultBranch,
    /** The bare repository. */
    path: repository.path,
    /** Runs git on the bare repository. The output loses its last newline. */
    git(...args: string[]) {
      const output = repository.git(args);
      followBranches(state, null);
      return output;
    },
    intercept: traps.add,
    close,
  };
}
