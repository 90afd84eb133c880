import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { constants } from "node:os";
import { pipeline } from "node:stream";
import type { Bridge, Command } from "./protocol.ts";

export const BASH = ["/bin/bash", "/usr/bin/bash"].find((path) => existsSync(path));

/** Programs speak TCP, and the only ways out of the sandbox are unix sockets. */
export async function bridge({ port, socket }: Bridge): Promise<void> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    pipeline(client, connect({ path: socket, allowHalfOpen: true }), client, () => {});
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
}

/** As a workflow's `shell: bash` step would run it, so that a failure anywhere in a script or a pipe is a failure. */
export function inShell(script: string): string[] {
  return BASH ? [BASH, "--noprofile", "--norc", "-eo", "pipefail", "-c", script] : ["/bin/sh", "-ec", script];
}

/** Gives the exit code as soon as the command ends, whatever it leaves running. */
export function runCommand({ command, env, stdin }: Command): Promise<number> {
  const [program = "", ...args] = typeof command === "string" ? inShell(command) : command;
  const expand = (value: string): string =>
    value.replace(/\$(PATH|HOME)\b|\$\{(PATH|HOME)\}/g, (_, bare, braced) => process.env[bare ?? braced] ?? "");
  const own = Object.entries(env).map(([name, value]) => [name, name.endsWith("PATH") ? expand(value) : value]);
  // Node opens these on first use and makes them non-blocking, which would fail the writes of a command that shares
  // them. Opened first, they are made blocking again as the command starts.
  const outputs = [process.stdout, process.stderr];
  // Its own process group, so that a script's `kill 0` does not end this program before it can report.
  const child = spawn(program, args, {
    env: { ...process.env, ...Object.fromEntries(own) },
    stdio: [stdin === undefined ? "ignore" : "pipe", ...outputs],
    detached: true,
  });
  child.stdin?.on("error", () => {}).end(stdin);
  return new Promise((resolve) => {
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
    child.on("error", (error) => {
      console.error(`${program} could not be started: ${error.message}`);
      resolve(127);
    });
  });
}

/** Ends whatever the command left running, so that the files hold still. */
export function endStragglers(): void {
  const others = readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > process.pid);
  for (const pid of others) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It ended by itself.
    }
  }
}
