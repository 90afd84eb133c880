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

function variableOf(input: string): string {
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

export function heartbeatUrlOf(env: NodeJS.ProcessEnv): string | undefined {
  return urlInput(env, "heartbeat-url");
}

function setupSecretLines(env: NodeJS.ProcessEnv): { line: number; name?: string; value?: string }[] {
  return (inputOf(env, "setup-secrets") ?? "").split(/\r?\n/).flatMap((text, at) => {
    const [, name, value] = /^([a-z_]\w*)\s*=\s*(.+)$/i.exec(text.trim()) ?? [];
    return text.trim() ? { line: at + 1, name, value } : [];
  });
}

function setupSecretsOf(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    setupSecretLines(env).map(({ line, name, value }) => {
      if (name && value) return [name, value];
      // The line itself may be a secret, so it is not shown.
      throw badInput(
        "setup-secrets",
        `has no NAME=value on line ${line}`,
        "Give one on each line, and check that the secret it names exists.",
      );
    }),
  );
}

/** It refuses nothing, since the message about a bad input must be scanned too. */
export function secretsOf(env: NodeJS.ProcessEnv): string[] {
  const inputs = ["api-key", "claude-oauth-token", "heartbeat-url", "github-token", "app-private-key"];
  return [
    ...inputs.map((name) => inputOf(env, name)),
    env.GITHUB_TOKEN?.trim(),
    ...setupSecretLines(env).map(({ value }) => value),
  ].filter((secret) => secret !== undefined);
}

/** The scanner is slow to load, and an idle run that changes nothing has no use for it. */
export async function redacted(secrets: readonly string[], text: string): Promise<string> {
  return (await import("../secrets/scanner.ts")).openScanner(() => secrets).redact(text);
}

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  return {
    env,
    model: {
      apiKey: inputOf(env, "api-key"),
      claudeToken: inputOf(env, "claude-oauth-token"),
      baseUrl: urlInput(env, "base-url"),
    },
    minutes: minutesInput(env, "minutes", 330),
    leaseMs: minutesInput(env, "lease-minutes", 10) * 60_000,
    heartbeatUrl: heartbeatUrlOf(env),
    setupSecrets: setupSecretsOf(env),
    isManual: env.GITHUB_EVENT_NAME === "workflow_dispatch",
    cache: resolve(inputOf(env, "cache") ?? join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "nightloop")),
    secrets: secretsOf(env),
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
