import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { which } from "../paths.ts";

export type Reply = { ok: boolean; output: string; error: string };

export interface Client {
  /** Never throws. It has a time limit, which @actions/exec lacks, because an engine can hang. */
  call(args: readonly string[], timeoutMs?: number): Promise<Reply>;
  attach(args: readonly string[]): ChildProcessWithoutNullStreams;
}

export function connect(env: NodeJS.ProcessEnv): Client {
  const program = which("docker", env.PATH) ?? "docker";
  return {
    call(args: readonly string[], timeout = 60_000): Promise<Reply> {
      return new Promise((resolve) => {
        execFile(program, args, { env, timeout, killSignal: "SIGKILL" }, (failure, stdout, stderr) => {
          let error = stderr;
          if (failure?.code === "ENOENT") error = "docker is not on PATH";
          else if (failure?.killed) error = `docker ${args[0]} gave no answer in ${timeout / 1000} seconds`;
          resolve({ ok: !failure, output: stdout.trim(), error: gist(error) });
        });
      });
    },
    // In its own process group, so that Ctrl-C reaches only nightloop, which then ends the container properly.
    attach: (args: readonly string[]): ChildProcessWithoutNullStreams => spawn(program, args, { env, detached: true }),
  };
}

/** What the client said, on one line and without its asides. */
export function gist(said: string): string {
  const lines = said.split("\n").filter((line) => line.trim() && !/^(WARNING|time=|(See|Run) 'docker)/.test(line));
  return lines.join(" ").replace(/^docker: /, "");
}
