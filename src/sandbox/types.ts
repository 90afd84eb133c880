/** Where a view appears in every sandbox. It never changes, since virtualenvs hold absolute paths. */
export const VIEW = "/nightloop/work";
export const REPO = `${VIEW}/repo`;
export const HOME = `${VIEW}/home`;
/** Holds a `node` and a `git` that work in every sandbox, whatever the image has. It comes last on PATH. */
export const TOOLS = "/nightloop/tools";

export type Engine = "docker" | "bubblewrap";

/** For each command. Memory and disk are in bytes; `pids` counts threads too. */
export type Limits = { pids: number; memory: number; disk: number };

export type SandboxOptions = {
  /** Absent: Docker if an engine answers, else bubblewrap. */
  engine?: Engine | undefined;
  image?: string | undefined;
  /** This run's own folder. Views and exchanges live here, on the same file system as the frozen layers. */
  scratch: string;
  /** The runner's environment: its PATH names the toolchains, and it holds the Docker and CA settings. */
  env: NodeJS.ProcessEnv;
  warn: (message: string) => void;
  /** Folders to keep out of sight even where they lie under a mounted one, such as a cache in /opt. */
  hide?: readonly string[] | undefined;
  limits?: Partial<Limits> | undefined;
};

/** Frozen files, topmost folder first. Plain JSON, so it can be cached between runs. */
export type Layer = readonly string[];

export type Mount = { source: string; target: string; writable?: boolean };

export type Command = {
  argv: readonly string[];
  /** Added to the sandbox's own few variables (PATH, HOME, locale, CA and toolchain settings). */
  env: Readonly<Record<string, string>>;
  /** Folders inside the sandbox to put first on PATH. */
  path?: readonly string[];
  /** Absent: stdin is closed. */
  stdin?: string | undefined;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  onOutput: (text: string, stream: "stdout" | "stderr") => void;
};

export type Exit =
  | { kind: "exited"; code: number }
  | { kind: "timed-out" }
  | { kind: "aborted" }
  | { kind: "over-limit"; limit: "disk" | "memory" | "output" };

/** A sandbox that waits for its one command. */
export interface Standby {
  /** Starts in REPO. When this resolves, every process that the command started is gone. */
  run(command: Command): Promise<Exit>;
}

/** A private, writable copy of a layer, holding REPO and HOME. It outlives its commands, which may run at once. */
export interface View {
  /** Starts a new sandbox, which may be done before its command is known. It ends with the view if none comes. */
  standBy(mounts: readonly Mount[]): Promise<Standby>;
  /** As the sandbox's own `exchange`, but deleted with the view. */
  exchange(): string;
  /** Ends the view and keeps its files as a layer, moving them to `destination`, which must not exist yet. */
  freeze(destination: string): Promise<Layer>;
  /** Never throws: what cannot be deleted is a warning. */
  discard(): Promise<void>;
}

/** A command on the runner's PATH, at `path`, is `visible` in the sandbox or `hidden` from it. */
export type Whereabouts = { kind: "visible" | "hidden"; path: string } | { kind: "absent" };

export interface Sandbox {
  readonly engine: Engine;
  /** Changes when a layer made earlier may no longer fit: another engine, image, user or toolchain. */
  readonly fingerprint: string;
  /** Whether a view is an overlay, which costs next to nothing. If not, it is a copy. */
  readonly overlays: boolean;
  /** An empty layer gives an empty REPO and HOME. */
  view(layer: Layer): Promise<View>;
  /** Looks only at what the runner has, not at what an image holds or `setup` installs. */
  whereIs(command: string): Whereabouts;
  /** A new folder that both the host and the sandbox's user can write to, for use as a mount. */
  exchange(): Promise<string>;
  /** Deletes a folder that a sandbox wrote to. Never throws: what cannot be deleted is a warning. */
  remove(folder: string): Promise<void>;
  /** Waits until the views that have ended have given their space back. */
  settle(): Promise<void>;
  /** Ends whatever still runs and discards every view. */
  close(): Promise<void>;
}
