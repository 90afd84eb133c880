import type { App } from "../github/app.ts";
import type { Connection } from "../github/client.ts";
import { BadInput } from "../task/fault.ts";
import { badInput, inputOf } from "./settings.ts";

/** Where the repository is, and how to sign in to it. */
export type Hosting = Omit<Connection, "token"> & {
  signIn: { token: string } | App;
  gitUrl: string;
  webUrl: string;
  /** The workflow run, where the log's artifact is. */
  runUrl: string | undefined;
};

function signInOf(env: NodeJS.ProcessEnv): Hosting["signIn"] {
  const [id, privateKey] = [inputOf(env, "app-id"), inputOf(env, "app-private-key")];
  if (id && privateKey) return { id, privateKey };
  if (id ?? privateKey)
    throw badInput(
      id ? "app-private-key" : "app-id",
      "is missing",
      "A GitHub App needs both app-id and app-private-key.",
    );
  const token = inputOf(env, "github-token") ?? env.GITHUB_TOKEN?.trim();
  if (token) return { token };
  throw new BadInput("There is no GitHub token.", { remedy: "Set GITHUB_TOKEN, or pass the github-token input." });
}

/** Either address gives the other, so that one server's token is never sent to github.com for want of a variable. */
function addressesOf(env: NodeJS.ProcessEnv): { server: string; apiUrl: string } {
  const [site, api] = [env.GITHUB_SERVER_URL, env.GITHUB_API_URL].map((url) => url?.trim().replace(/\/+$/, ""));
  const server = site || api?.replace(/\/api\/v3$|(?<=:\/\/)api\.(?=[^/]+$)/, "") || "https://github.com";
  const isCloud = /^https:\/\/(github|[\w-]+\.ghe)\.com$/i.test(server);
  return { server, apiUrl: api || (isCloud ? server.replace("://", "://api.") : `${server}/api/v3`) };
}

export function readHosting(env: NodeJS.ProcessEnv): Hosting {
  const repository = env.GITHUB_REPOSITORY?.trim() ?? "";
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository)) {
    throw new BadInput(`GITHUB_REPOSITORY is ${repository ? `"${repository}"` : "not set"}.`, {
      remedy: "Set it to owner/name.",
    });
  }
  const { server, apiUrl } = addressesOf(env);
  return {
    repository,
    apiUrl,
    graphqlUrl: env.GITHUB_GRAPHQL_URL || `${apiUrl.replace(/\/v3$/, "")}/graphql`,
    signIn: signInOf(env),
    webUrl: `${server}/${repository}`,
    gitUrl: `${server}/${repository}.git`,
    runUrl: env.GITHUB_RUN_ID ? `${server}/${repository}/actions/runs/${env.GITHUB_RUN_ID}` : undefined,
  };
}
