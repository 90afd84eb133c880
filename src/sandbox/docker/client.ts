import { execFile } from "node:child_process";
import { which } from "../paths.ts";

export type Reply = { ok: boolean; output: string; error: string };

/** Runs the Docker CLI, and never throws. It has a time limit, which @actions/exec lacks, because an engine can hang. */
export type Client = (args: readonly string[], timeoutMs?: number) => Promise<Reply>;

/** For what needs the user's own settings: contexts and registry logins. */
export function dockerClient(env: NodeJS.ProcessEnv): Client {
  const program = which("docker", env.PATH) ?? "docker";
  return (args, timeout = 60_000) =>
    new Promise((resolve) => {
      execFile(program, args, { env, timeout, killSignal: "SIGKILL" }, (failure, stdout, stderr) => {
        let error = stderr;
        if (failure?.code === "ENOENT") error = "docker is not on PATH";
        else if (failure?.killed) error = `docker ${args[0]} gave no answer in ${timeout / 1000} seconds`;
        resolve({ ok: !failure, output: stdout.trim(), error: gist(error) });
      });
    });
}

/** What the client said, on one line and without its asides. */
function gist(said: string): string {
  const lines = said.split("\n").filter((line) => line.trim() && !/^(WARNING|time=|(See|Run) 'docker)/.test(line));
  return lines.join(" ").replace(/^docker: /, "");
}
