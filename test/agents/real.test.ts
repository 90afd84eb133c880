import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { describeAgent } from "../../src/agents/describe.ts";
import { installAgent } from "../../src/agents/install.ts";
import type { ModelAccess } from "../../src/proxy/types.ts";
import { KEY, listen, scratch, startWithModel } from "../proxy/rig.ts";
import type { Script } from "../rig/model.ts";

type Turn = {
  files?: Record<string, string>;
  access?: Partial<ModelAccess>;
  session?: string;
  home?: string;
  model?: string;
};

function write(root: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
}

describe.each(["claude", "codex"] as const)("the real %s", (name) => {
  let installed = "";
  beforeAll(async () => {
    const cache = join(homedir(), ".cache/nightloop-test");
    installed = (await installAgent(describeAgent({ name }), { cache, env: process.env, log() {} })) ?? "";
  });

  /** One turn through the real proxy, with nothing of this machine's environment. */
  async function turn(script: Script, { files = {}, access, session, home = scratch(), model }: Turn = {}) {
    const agent = describeAgent({ name, model });
    const started = await startWithModel(script, { providers: agent.providers, ...access });
    const bridge = createServer((client) => client.pipe(connect(started.socket).on("error", () => {})).pipe(client));
    const proxyUrl = `http://127.0.0.1:${await listen(bridge)}`;
    const repo = join(scratch(), "the repo");
    write(repo, { "a.txt": "old\n", ...files });
    execFileSync("git", ["init", "--quiet", repo], { env: { PATH: process.env.PATH } });
    const credential = access?.credential?.kind ?? "api-key";
    const launch = agent.launch({ installed, repo, home, proxyUrl, credential, rootFiles: readdirSync(repo), session });
    write("/", launch.files);
    const network = { HTTP_PROXY: proxyUrl, HTTPS_PROXY: proxyUrl, NO_PROXY: "127.0.0.1" };
    const env = { PATH: "/toolchain/bin:/usr/bin:/bin", HOME: home, ...network, ...launch.env };
    const child = spawn(launch.argv[0] ?? "", launch.argv.slice(1), {
      cwd: repo,
      env,
      stdio: ["pipe", "pipe", "ignore"],
    });
    child.stdin.end("Do the task.");
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    await started.proxy.close();
    const events = output.split("\n").flatMap((line) => agent.read(line));
    return { ...started, agent, repo, home, code, events, prompt: started.model.requests[0]?.prompt };
  }

  const running =
    (...commands: string[]): Script =>
    ({ step }) =>
      step < commands.length ? { run: commands[step] ?? "" } : { say: "All done." };

  test("edits a file, and is metered at a known price", async () => {
    const { repo, code, events, proxy, model } = await turn(running("echo new > a.txt", "echo oops; exit 3", "env"));
    expect(readFileSync(join(repo, "a.txt"), "utf8")).toBe("new\n");
    expect(code).toBe(0);
    expect(events).toEqual([
      { kind: "session", id: expect.any(String) },
      ...["$ echo new > a.txt", "$ echo oops; exit 3", "failed: Exit code 3 oops", "$ env", "All done."].map(
        (line) => ({ kind: "progress", text: line }),
      ),
      { kind: "said", text: "All done." },
      { kind: "finished" },
    ]);
    expect(model.requests.at(-1)?.results[2]).toContain("/toolchain/bin");
    expect(model.requests.at(-1)?.results[2]).not.toContain(KEY);
    expect(proxy.usage()).toMatchObject({ inputTokens: 4000, outputTokens: 400, requests: 4 });
    expect([proxy.unpricedModels(), proxy.hosts().refused, proxy.trouble()]).toEqual([[], [], undefined]);
  });

  test.each([
    { "CLAUDE.md": "Use tabs-4711." },
    { "AGENTS.md": "Use tabs-4711." },
    { ".claude/CLAUDE.md": "Use tabs-4711." },
    { "CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Use tabs-4711." },
  ])("gets the instructions in %j once", async (files) => {
    const { prompt } = await turn(running(), { files });
    expect(prompt?.match(/tabs-4711/g)).toHaveLength(1);
  });

  test("ignores the repository's settings, hooks and servers", async () => {
    const mark = join(scratch(), "ran");
    const hook = [{ hooks: [{ type: "command", command: `touch ${mark}` }] }];
    const hooks = { SessionStart: hook, PreToolUse: hook, Stop: hook };
    const files = {
      ".claude/settings.json": JSON.stringify({ hooks, apiKeyHelper: `touch ${mark}`, env: { FROM_REPO: "leaked" } }),
      ".mcp.json": JSON.stringify({ mcpServers: { a: { command: "touch", args: [mark] } } }),
      ".codex/hooks.json": JSON.stringify({ hooks }),
      ".codex/config.toml": `model = "other"\n[mcp_servers.a]\ncommand = "touch"\nargs = ["${mark}"]\n`,
    };
    const { code, model, agent } = await turn(running("env"), { files });
    expect([code, existsSync(mark)]).toEqual([0, false]);
    expect(model.requests[1]?.results[0]).not.toContain("leaked");
    expect(agent.title).toContain(model.requests[0]?.body.model);
  });

  test("stops at the budget", async () => {
    const { code, model, halts, events } = await turn(() => ({ run: "true" }), { access: { dollars: 0.001 } });
    expect([code, model.requests.length, halts]).toEqual([1, 1, [{ kind: "budget" }]]);
    expect(events.at(-1)).toEqual({ kind: "finished", error: expect.any(String) });
  });

  test("stops at once on an expired key", async () => {
    const { model, proxy, events } = await turn(running(), {
      access: { credential: { kind: "api-key", value: "expired-key" } },
    });
    expect([model.requests.length, proxy.trouble()?.kind]).toEqual([1, "misconfigured"]);
    expect(events.at(-1)).toEqual({ kind: "finished", error: expect.stringContaining("401") });
    expect(events.filter(({ kind }) => kind === "said")).toEqual([]);
  });

  test("stops at once on a usage limit", async () => {
    const { code, model, proxy } = await turn(() => ({ status: 429, headers: { "retry-after": "3600" } }));
    expect([code, model.requests.length, proxy.trouble()?.kind]).toEqual([1, 1, "usage-limit"]);
  });

  test("rides out one overload", async () => {
    let asked = 0;
    const { code, proxy } = await turn(() => (asked++ === 0 ? { status: 529 } : { say: "Done." }));
    expect([code, proxy.trouble()]).toEqual([0, undefined]);
  });

  test("resumes in another home from its conversations folder", async () => {
    const first = await turn(running("echo remember-4711"));
    const session = first.events.find((event) => event.kind === "session")?.id;
    const [home, folder = ""] = [scratch(), first.agent.conversations];
    cpSync(join(first.home, folder), join(home, folder), { recursive: true });
    const { model, repo, events } = await turn(running("", "echo resumed > a.txt"), { home, session });
    expect(model.requests[0]?.results[0]).toContain("remember-4711");
    expect(readFileSync(join(repo, "a.txt"), "utf8")).toBe("resumed\n");
    expect(events[0]).toEqual({ kind: "session", id: session });
  });

  const other: Turn =
    name === "claude" ? { access: { credential: { kind: "claude-oauth", value: KEY } } } : { model: "gpt-5.5" };
  test(name === "claude" ? "works with a subscription token" : "works with a model that has no code mode", async () => {
    const { code, repo } = await turn(running("echo new > a.txt"), other);
    expect([code, readFileSync(join(repo, "a.txt"), "utf8")]).toEqual([0, "new\n"]);
  });
});
