import type { Readable, Writable } from "node:stream";
import type { Fault } from "../task/fault.ts";
import type { Description } from "./describe/description.ts";
import type { Engine, Layer, Mount } from "./types.ts";

/** A view's files: `folder` holds them all, or with an overlay only what differs from the layer. */
export type Files = { folder: string; overlay?: { layer: Layer; work: string } };

/** One running sandbox. It runs the launcher, which waits for its script on stdin. */
export interface Box {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** The engine's exit code, once all output is read and every process is gone. */
  readonly ended: Promise<number>;
  /** Safe at any moment. */
  kill(): void;
  /** Asked while it runs, for engines that cannot hold it to its memory themselves. */
  overMemory?(): boolean;
  /** Asked after a failure: whose it was. Throws a fault if it was the engine's. */
  blame(): Promise<"command" | "memory">;
  /** Clears up in the background. */
  dispose(): void;
}

/** Renders the description for one engine. */
export interface Driver {
  readonly engine: Engine;
  /** Names the root file system. */
  readonly image: string;
  /** Turns false when an overlay has failed to mount. */
  readonly overlays: boolean;
  start(description: Description, files: Files, mounts: readonly Mount[]): Promise<Box>;
  /** Explains what the engine said in place of starting. */
  refusal(said: string, files: Files): Fault;
  /** Resolves when the engine no longer holds these files. Never throws. */
  release(files: Files): Promise<void>;
  /** Empties a folder of what the engine itself left there and our user cannot delete. Never throws. */
  scrub?(description: Description, folder: string): Promise<void>;
  close(): Promise<void>;
}

/** Lets a box end with no input and nobody listening. A launcher that gets no script runs nothing. Never throws. */
export async function runOut(box: Box): Promise<void> {
  box.stdin.on("error", () => {}).end();
  box.stdout.resume();
  box.stderr.resume();
  await box.ended.catch(() => {});
  box.dispose();
}

/** Mounts in the order to make them, outermost first. */
export function ordered(mounts: readonly Mount[]): Mount[] {
  const depth = (mount: Mount): number => mount.target.split("/").length;
  return [...new Map(mounts.map((mount) => [mount.target, mount])).values()].sort((a, b) => depth(a) - depth(b));
}
