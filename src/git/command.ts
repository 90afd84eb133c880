import { spawn } from "node:child_process";
import { Fault } from "../task/fault.ts";

export type GitResult = { code: number; stdout: Buffer; stderr: string };
export type GitCall = { input?: string | Buffer; env?: Record<string, string> };

/** What git needs to find programs and the network. Nothing else of the runner's environment reaches it. */
const INHERITED =
  /^(PATH|TMPDIR|LD_LIBRARY_PATH|(https?|all|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE)$/i;

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "protocol.version=2",
  "http.lowSpeedLimit=1",
  "http.lowSpeedTime=120",
].flatMap((setting) => ["-c", setting]);

/** The one place where the host runs git: no user or system config, no hooks, no prompts. */
export function runGit(args: readonly string[], runnerEnv: NodeJS.ProcessEnv, call: GitCall = {}): Promise<GitResult> {
  const env = {
    ...Object.fromEntries(Object.entries(runnerEnv).filter(([name]) => INHERITED.test(name))),
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_TERMINAL_PROMPT: "0",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    LC_ALL: "C",
    ...call.env,
  };
  return new Promise((resolve, reject) => {
    // In its own process group, so that Ctrl-C does not kill the push that saves the checkpoint.
    const child = spawn("git", [...SETTINGS, ...args], { env, detached: true });
    const stdout: Buffer[] = [];
    let stderr = "";
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr += text;
    });
    // A git that stops reading has failed, and its exit code says so.
    child.stdin.on("error", () => {}).end(call.input);
    child.on("error", (cause) =>
      reject(new Fault(`git could not be started: ${cause.message}`, { remedy: "Install git 2.31 or later.", cause })),
    );
    child.on("close", (code) => resolve({ code: code ?? 128, stdout: Buffer.concat(stdout), stderr: stderr.trim() }));
  });
}
