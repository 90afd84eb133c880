import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { App } from "../github/app.ts";
import type { Connection } from "../github/client.ts";
import { BadInput } from "../task/fault.ts";
import type { ModelSettings } from "../workspace/site.ts";

/** The action's inputs, which reach both it and the CLI as `NIGHTLOOP_<INPUT>`. */
export type Settings = {
  env: NodeJS.ProcessEnv;
  model: ModelSettings;
  minutes: number;
  leaseMs: number;
  heartbeatUrl: string | undefined;
  cache: string;
  /** A person started this run by hand. */
  isManual: boolean;
  setupSecrets: Record<string, string>;
  /** Values that must never be shown. Tokens are added as they are minted. */
  secrets: string[];
};

export function variableOf(input: string): string {
  return `NIGHTLOOP_${input.toUpperCase().replaceAll("-", "_")}`;
}

/** An unset secret arrives as an empty string, and a pasted one often with a newline. */
export function inputOf(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[variableOf(name)]?.trim() || undefined;
}

export function badInput(name: string, cause: string, remedy: string): BadInput {
  return new BadInput(`The input ${name} (${variableOf(name)}) ${cause}.`, { remedy });
}

function urlInput(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = inputOf(env, name);
  if (value === undefined || (/^https?:\/\//i.test(value) && URL.canParse(value))) return value;
  throw badInput(name, "is not an http or https address", "Give the whole address, starting with https://.");
}

function minutesInput(env: NodeJS.ProcessEnv, name: string, usual: number): number {
  const minutes = Number(inputOf(env, name) ?? usual);
  if (minutes > 0 && minutes <= 1440) return minutes;
  throw badInput(name, `is "${inputOf(env, name)}"`, "Give a number of minutes above 0, at most 1440.");
}

function setupSecretsOf(env: NodeJS.ProcessEnv): Record<string, string> {
  const lines = (inputOf(env, "setup-secrets") ?? "").split(/\r?\n/).map((line) => line.trim());
  return Object.fromEntries(
    lines.flatMap((line, at) => {
      if (!line) return [];
      const [, name, value] = /^([a-z_]\w*)\s*=\s*(.+)$/i.exec(line) ?? [];
      if (name && value) return [[name, value]];
      // The line itself may be a secret, so it is not shown.
      throw badInput(
        "setup-secrets",
        `has no NAME=value on line ${at + 1}`,
        "Give one on each line, and check that the secret it names exists.",
      );
    }),
  );
}

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const model = {
    apiKey: inputOf(env, "api-key"),
    claudeToken: inputOf(env, "claude-oauth-token"),
    baseUrl: urlInput(env, "base-url"),
  };
  const heartbeatUrl = urlInput(env, "heartbeat-url");
  const setupSecrets = setupSecretsOf(env);
  const secrets = [
    model.apiKey,
    model.claudeToken,
    heartbeatUrl,
    inputOf(env, "github-token"),
    env.GITHUB_TOKEN?.trim(),
    inputOf(env, "app-private-key"),
    ...Object.values(setupSecrets),
  ];
  return {
    env,
    model,
    minutes: minutesInput(env, "minutes", 330),
    leaseMs: minutesInput(env, "lease-minutes", 10) * 60_000,
    heartbeatUrl,
    setupSecrets,
    isManual: env.GITHUB_EVENT_NAME === "workflow_dispatch",
    cache: resolve(inputOf(env, "cache") ?? join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "nightloop")),
    secrets: secrets.filter((secret) => secret !== undefined),
  };
}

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

export function readHosting(env: NodeJS.ProcessEnv): Hosting {
  const repository = env.GITHUB_REPOSITORY?.trim() ?? "";
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository)) {
    throw new BadInput(`GITHUB_REPOSITORY is ${repository ? `"${repository}"` : "not set"}.`, {
      remedy: "Set it to owner/name.",
    });
  }
  const server = (env.GITHUB_SERVER_URL || "https://github.com").replace(/\/$/, "");
  const apiUrl = (
    env.GITHUB_API_URL || (server === "https://github.com" ? "https://api.github.com" : `${server}/api/v3`)
  ).replace(/\/$/, "");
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
