import type { Box } from "./driver.ts";
import { STARTED } from "./launcher.ts";
import type { Command, Exit } from "./types.ts";

const START_MS = 120_000;
const WATCH_MEMORY_MS = 200;
/** A fast disk loses its whole reserve in a fifth of a second. */
const WATCH_DISK_MS = 40;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const MOST_OUTPUT_CHARACTERS = 2 ** 29;
const KEPT_CHARACTERS = 8192;

export type Ending = Exit | { kind: "not-started"; said: string };
type Watch = { script: string; signal: AbortSignal; overDisk: () => boolean };

/** Feeds a box its command, relays its output, and kills it at the first limit it meets. */
export async function supervise(box: Box, command: Command, { script, signal, overDisk }: Watch): Promise<Ending> {
  let cut: Ending | { kind: "threw"; error: unknown } | undefined;
  const end = (reason: NonNullable<typeof cut>): void => {
    if (cut) return;
    cut = reason;
    box.kill();
  };
  let printed = 0;
  const relay = (text: string, stream: "stdout" | "stderr"): void => {
    printed += text.length;
    if (printed > MOST_OUTPUT_CHARACTERS) end({ kind: "over-limit", limit: "output" });
    try {
      if (text) command.onOutput(text, stream);
    } catch (error) {
      end({ kind: "threw", error });
    }
  };

  // The command's time runs from its own start, so that a slow engine is never taken for a slow command.
  let timer = setTimeout(end, START_MS, { kind: "not-started", said: "it gave no answer in two minutes" });
  let started = false;
  let said = "";
  box.stdout.setEncoding("utf8").on("data", (text: string) => relay(text, "stdout"));
  box.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (started) return relay(text, "stderr");
    said = said.slice(-KEPT_CHARACTERS) + text;
    const mark = said.indexOf(STARTED);
    if (mark < 0) return;
    started = true;
    clearTimeout(timer);
    timer = setTimeout(end, Math.min(command.timeoutMs, LONGEST_TIMER_MS), { kind: "timed-out" });
    relay(said.slice(mark + STARTED.length), "stderr");
  });
  // A command need not read its input.
  box.stdin.on("error", () => {}).end(signal.aborted ? "" : script + (command.stdin ?? ""));

  const watchers = [
    setInterval(() => overDisk() && end({ kind: "over-limit", limit: "disk" }), WATCH_DISK_MS),
    setInterval(() => started && box.overMemory?.() && end({ kind: "over-limit", limit: "memory" }), WATCH_MEMORY_MS),
  ];
  const abort = (): void => end({ kind: "aborted" });
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();

  const code = await box.ended.finally(() => {
    clearTimeout(timer);
    watchers.forEach(clearInterval);
    signal.removeEventListener("abort", abort);
  });
  if (cut?.kind === "threw") throw cut.error;
  if (cut) return cut;
  if (!started) return { kind: "not-started", said: said.trim() || `it ended with code ${code}` };
  if (overDisk()) return { kind: "over-limit", limit: "disk" };
  if (code !== 0 && (await box.blame()) === "memory") return { kind: "over-limit", limit: "memory" };
  return { kind: "exited", code };
}
