// What the host and the program inside each sandbox say to each other. The host trusts none of the answers.
import type { Scope } from "../../contract/scope.ts";
import type { Withheld } from "../../task/evidence.ts";

/** Read-only, from the host. */
export const IN = "/nightloop/in";
/** Writable, read by the host afterwards. */
export const OUT = "/nightloop/out";

/** Where the verifier writes its scripts, and where playwright-core is. */
export const CHECKS_FOLDER = "/nightloop/checks";
export const BROWSER = "/nightloop/browser";

export const PROXY_PORT = 29417;

/** One byte on stdout, just before the command starts. */
export const STARTED = "\x02";

/** Names of files in IN and OUT. */
export const PROGRAM = "inside.cjs";
export const OBJECTS = "objects.pack";
export const PATCH = "work.patch";
export const BASELINE = "baseline.json";
export const SURVEY = "survey.json";
export const CAPTURE = "capture.json";
export const CONVERSATION = "conversation.json";
export const REPORT = "report.json";
export const JUNIT = "junit.json";
export const APP = "app.json";
export const SEEN = "seen.json";
export const SCREENSHOT = "screenshot.png";

export type App = { start: string; url: string; timeoutMs: number };

/** What a script's run showed, besides its exit code. */
export type Seen = { unstarted?: "app" | "browser"; console: string[]; failedRequests: string[] };

/** What `setup` and `verify` do to the work tree by themselves. */
export type Rewrites = {
  /** Untracked files, and folders with a trailing slash. A small folder's files are listed as well. */
  created: string[];
  /** Tracked paths, each with the digests that it has been seen to take. */
  modified: [path: string, digest: string][];
  /** The command failed, so what it wrote may be the very fix: it has checked that generated files are current. */
  isRed?: boolean;
};

/** What an agent's edits are measured against. */
export type Baseline = { commit: string; rewrites: Rewrites; scope: Scope };

export type Capture = { tree: string; withheld: Withheld[] };

/** A loopback port that leads to a socket from the host. */
export type Bridge = { port: number; socket: string };

/** `before` runs first, and must succeed. */
export type Command = {
  before?: string | undefined;
  command: string | string[];
  env: Record<string, string>;
  stdin?: string;
};

/** The steps run in the order written here. It travels on stdin, so its secrets touch no disk. */
export type Job = {
  /** Brings the work tree to a commit. `afresh` also removes build output and undoes these rewrites. */
  lay?: { commit: string; afresh?: Rewrites | undefined } | undefined;
  /** Applies IN/PATCH as uncommitted changes. */
  patch?: boolean;
  files?: Record<string, string>;
  bridges?: Bridge[];
  run?: Command | undefined;
  /** Values to wipe from the view. */
  scrub?: string[];
  /** Readies the index for a view that is to become a prepared layer. */
  settle?: boolean;
  /** Writes OUT/SURVEY: the rewrites that `run` made. */
  survey?: boolean;
  /** Writes OUT/JUNIT: the test reports that `run` wrote. */
  junit?: boolean;
  /** Writes OUT/CAPTURE and OUT/OBJECTS, against IN/BASELINE, and OUT/CONVERSATION from this folder. */
  capture?: { conversations?: string | undefined } | undefined;
};
