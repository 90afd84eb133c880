import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { REPO, TOOLS } from "../../sandbox/types.ts";
import { tail } from "../../task/words.ts";
import { findBrowser } from "./browse.ts";
import { BASH, inShell, runCommand } from "./command.ts";
import { APP, type App, CHECKS_FOLDER, IN, OUT, PROGRAM, SCREENSHOT, SEEN, type Seen } from "./protocol.ts";

async function answers(url: string, timeoutMs: number): Promise<boolean> {
  const { hostname, port, protocol } = new URL(url);
  const listens = await new Promise((resolve) => {
    const socket = connect({
      host: hostname.replace(/[[\]]/g, ""),
      port: Number(port || (protocol === "https:" ? 443 : 80)),
    });
    socket.on("connect", () => resolve(Boolean(socket.destroy()))).on("error", () => resolve(false));
  });
  // A development certificate would fail the request, and there an open port has to do.
  if (!listens || protocol === "https:") return Boolean(listens);
  return new Promise((resolve) => {
    get(url, { agent: false, signal: AbortSignal.timeout(timeoutMs) }, (reply) =>
      resolve(![502, 503].includes(reply.destroy().statusCode ?? 0)),
    ).on("error", () => resolve(false));
  });
}

/** Gives the app's output and a way to stop it, once it answers or plainly will not. */
async function startApp({ start, url, timeoutMs }: App): Promise<{ failure?: string; output(): string; stop(): void }> {
  const [program = "", ...args] = inShell(start);
  // Some development servers exit when their stdin closes, so it stays open.
  const child = spawn(program, args, { cwd: REPO, stdio: "pipe", detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output = tail(output + text, 20_000);
    });
  }
  const app = {
    output: (): string => output,
    stop: (): void => void spawnSync("/bin/sh", ["-c", `kill -KILL -${child.pid}`]),
  };
  const deadline = Date.now() + timeoutMs;
  while (!(await answers(url, Math.max(1, deadline - Date.now())))) {
    await sleep(50);
    // A start command may leave the app in the background and exit 0.
    if (child.exitCode || child.signalCode)
      return { ...app, failure: `app.start ended (${child.exitCode ?? child.signalCode}) before ${url} answered.` };
    if (Date.now() > deadline)
      return { ...app, failure: `${url} did not answer within ${timeoutMs / 1000} s of app.start.` };
  }
  return app;
}

/** Starts the app, if there is one, and runs an acceptance script. With no script it only shows that the app starts. */
export async function probe(script: string | undefined, out: string = OUT): Promise<number> {
  const app: App | undefined = existsSync(`${IN}/${APP}`)
    ? JSON.parse(readFileSync(`${IN}/${APP}`, "utf8"))
    : undefined;
  const running = app && !(await answers(app.url, 1000)) ? await startApp(app) : undefined;
  try {
    if (running?.failure) {
      console.error(`${running.output().trimEnd()}\n${running.failure}`.trim());
      return 1;
    }
    // Its absence tells the host that the script never got its chance.
    writeFileSync(`${out}/${SEEN}`, JSON.stringify({ console: [], failedRequests: [] } satisfies Seen));
    if (script === undefined) return 0;
    const command = script.endsWith(".mjs")
      ? [`${TOOLS}/node`, `${IN}/${PROGRAM}`, "browse", script]
      : [BASH ?? "/bin/sh", script];
    const env = { NIGHTLOOP_APP_URL: app?.url ?? "", NIGHTLOOP_BROWSER: findBrowser() ?? "", NIGHTLOOP_SEEN: out };
    const code = await runCommand({ command, env });
    if (code !== 0 && running?.output().trim())
      console.error(`\nThe app's output:\n${tail(running.output().trim(), 1000)}`);
    return code;
  } finally {
    running?.stop();
  }
}

/** `nightloop-check <n>`: the verifier's way to run a script just as nightloop will. */
export async function tryScript(number: string | undefined): Promise<number> {
  const name = `${CHECKS_FOLDER}/${/(\d+)(\.\w+)?$/.exec(number ?? "")?.[1]}`;
  const script = [`${name}.mjs`, `${name}.sh`].find((path) => existsSync(path));
  if (!script) throw new Error(`Usage: nightloop-check <n>, with <n>.mjs or <n>.sh in ${CHECKS_FOLDER}.`);
  const out = "/tmp/nightloop-check";
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out);
  const reset = process.env.NIGHTLOOP_RESET;
  process.chdir(REPO);
  const code = (reset && (await runCommand({ command: reset, env: {} }))) || (await probe(script, out));
  if (existsSync(`${out}/${SCREENSHOT}`))
    console.error(`The browser saw: ${readFileSync(`${out}/${SEEN}`, "utf8")}\nScreenshot: ${out}/${SCREENSHOT}`);
  console.error(code === 0 ? "PASS" : `FAIL (exit ${code})`);
  return code;
}
