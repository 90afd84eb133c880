import { homedir } from "node:os";
import { join, resolve } from "node:path";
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
