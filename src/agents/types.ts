export type Provider = "anthropic" | "openai" | "google";

export type AgentChoice =
  | { name: "claude" | "codex" | "gemini" | "opencode"; model?: string | undefined; version?: string | undefined }
  | { command: string };

/** Every path and address here is as the sandbox sees it. */
export type TurnSetting = {
  /** The folder that `installAgent` returned, mounted read-only. */
  installed: string;
  /** The Node that runs nightloop, if it is not where the sandbox puts it. */
  node?: string;
  repo: string;
  home: string;
  /** The proxy, such as `http://127.0.0.1:41999`. */
  proxyUrl: string;
  credential: "api-key" | "claude-oauth";
  /** The names of the files and folders in the repository's root. */
  rootFiles: readonly string[];
  /** The conversation to continue, from an earlier turn in the same home. */
  session?: string | undefined;
};

/** How to start one turn. The prompt goes on stdin. */
export type Launch = {
  argv: string[];
  env: Record<string, string>;
  /** Written before the turn starts, by absolute path. */
  files: Record<string, string>;
};

/** What one line of an agent's stdout means. */
export type AgentEvent =
  | { kind: "progress"; text: string }
  | { kind: "session"; id: string }
  /** The agent's latest words to the user. They stand in for a missing summary and decide nothing. */
  | { kind: "said"; text: string }
  | { kind: "finished"; error?: string | undefined };

/** A pure description: nothing here does I/O. */
export interface Agent {
  /** For people, such as `Claude Code 2.1.358 (claude-opus-5-6)`. */
  readonly title: string;
  readonly providers: readonly Provider[];
  /** As the provider knows it, with the default filled in. A `command` agent chooses its own. */
  readonly model?: string;
  /** The npm package that holds its binaries. A `command` agent has none. `onNode`: it is JavaScript. */
  readonly package?: { name: string; version: string; onNode?: boolean };
  /** The folder, relative to home, whose files let another machine continue a `session`. Absent: it cannot resume. */
  readonly conversations?: string;
  launch(setting: TurnSetting): Launch;
  read(line: string): AgentEvent[];
}
