import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault, messageOf } from "../../task/fault.ts";
import type { Description } from "../describe/description.ts";
import type { Box, Driver, Files } from "../driver.ts";
import { utility } from "../host.ts";
import { namesIn } from "../paths.ts";
import { readProc, startOf } from "../processes.ts";
import type { Mount } from "../types.ts";
import { bubblewrapArguments, INFO_FD } from "./arguments.ts";
import { outputPipes, type Pipe } from "./pipes.ts";
import { bubblewrapFault } from "./refusal.ts";

export async function openBubblewrap(program: string, folder: string): Promise<Driver> {
  const help = await utility(program, ["--help"]);
  const knows = (option: string): boolean => help.output.includes(`${option} `);
  if (!knows("--perms")) {
    throw new Fault(`${program} is too old, or does not run.`, {
      remedy: "Install bubblewrap 0.5 or later, or Docker.",
    });
  }
  return {
    engine: "bubblewrap",
    image: "",
    // Its overlays cannot rename a folder.
    overlays: false,
    async start(description: Description, files: Files, mounts: readonly Mount[]): Promise<Box> {
      const args = bubblewrapArguments(description, files.folder, mounts, knows);
      return startBox(program, args, await outputPipes(folder, description.user), description.limits.memory);
    },
    refusal: (said: string): Fault =>
      bubblewrapFault(said, readProc("/proc/sys/kernel/apparmor_restrict_unprivileged_userns").trim() === "1"),
    release: async (): Promise<void> => {},
    close: async (): Promise<void> => {},
  };
}

function startBox(program: string, args: string[], [out, err]: [Pipe, Pipe], memory: number): Box {
  const child = spawn(program, args, {
    // The sandbox can read its init's environment, which is this one.
    env: { PATH: "/usr/bin:/bin" },
    stdio: ["pipe", out.writer, err.writer, "pipe"],
    detached: true,
  });
  closeSync(out.writer);
  closeSync(err.writer);

  // Every other process dies before the init does.
  let init: { pid: number; start: string | undefined } | undefined;
  const known = text(child.stdio[INFO_FD] as Readable).then((info): void => {
    const pid = Number(/"child-pid": *(\d+)/.exec(info)?.[1]);
    if (pid) init = { pid, start: startOf(pid) };
  });
  const living = (): number | undefined => (init?.start && startOf(init.pid) === init.start ? init.pid : undefined);
  const killInit = (): void => {
    const pid = living();
    try {
      if (pid) process.kill(pid, "SIGKILL");
    } catch {
      // It ended just now.
    }
  };

  async function wait(): Promise<number> {
    const drained = Promise.allSettled([once(out.reader, "close"), once(err.reader, "close")]);
    const [[code]] = await Promise.all([once(child, "exit"), known]).catch((cause): never => {
      throw bubblewrapFault(messageOf(cause), false);
    });
    for (killInit(); living(); ) await sleep(1);
    await drained;
    return code ?? 137;
  }

  return {
    stdin: child.stdin as Writable,
    stdout: out.reader,
    stderr: err.reader,
    ended: wait(),
    kill: (): void => void known.then(killInit, killInit),
    overMemory: (): boolean => init !== undefined && memoryHeld(`/proc/${init.pid}/root/proc`) > memory,
    blame: async (): Promise<"command"> => "command",
    dispose: (): void => {},
  };
}

/** There is no cgroup to ask, so this adds up the processes in the sandbox's own /proc. */
function memoryHeld(proc: string): number {
  const pids = namesIn(proc).filter((name) => /^\d+$/.test(name));
  const kilobytes = pids.map((pid) => Number(/^RssAnon:\s*(\d+)/m.exec(readProc(`${proc}/${pid}/status`))?.[1] ?? 0));
  return kilobytes.reduce((sum, each) => sum + each, 0) * 1024;
}
