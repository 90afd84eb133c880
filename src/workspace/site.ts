import type { Contract } from "../contract/schema.ts";
import type { Repository } from "../git/repository.ts";
import type { Sandbox } from "../sandbox/types.ts";
import type { Scanner } from "../secrets/scanner.ts";
import type { Log } from "../task/log.ts";

export type ModelSettings = {
  apiKey: string | undefined;
  claudeToken: string | undefined;
  baseUrl: string | undefined;
};

/** The outside systems that the workspace is built on. */
export type Site = {
  contract: Contract;
  repository: Repository;
  sandbox: Sandbox;
  scanner: Scanner;
  log: Log;
  model: ModelSettings;
  /** For `setup` on the base, and nothing else. */
  setupSecrets: Record<string, string>;
  /** The runner's environment. */
  env: NodeJS.ProcessEnv;
  /** Names the repository, so that projects on one machine share no layer. */
  project: string;
  /** Outlives the run where the disk does. */
  cache: string;
  scratch: string;
  /** Aborts, with an Interruption, when the run must stop. */
  signal: AbortSignal;
};
