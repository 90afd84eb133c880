import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { describeAgent } from "../../src/agents/describe.ts";
import { installAgent } from "../../src/agents/install.ts";
import type { ModelAccess } from "../../src/proxy/types.ts";
import { KEY, listen, scratch, startWithModel } from "../proxy/rig.ts";
import { loopbackOnly } from "../rig/loopback-only.ts";
import type { Script } from "../rig/model.ts";
import { has } from "../rig/tools.ts";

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

const NAMES = ["claude", "codex", "gemini", "opencode"] as const;

// OpenCode may try a package registry, so it runs only where it has no network.
describe.each(NAMES.filter((name) => name !== "opencode" || has("bwrap")))("the real %s", (name) => {
  // Gemini CLI exits with the reply's status.
  const FAILED = name === "gemini" ? 400 % 256 : 1;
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
    const launch = agent.launch({
      node: process.execPath,
      installed,
      repo,
      home,
      proxyUrl,
      credential,
      rootFiles: readdirSync(repo),
      session,
    });
    write("/", launch.files);
    const network = { HTTP_PROXY: proxyUrl, HTTPS_PROXY: proxyUrl, NO_PROXY: "127.0.0.1" };
    const env = { PATH: "/toolchain/bin:/usr/bin:/bin", HOME: home, TMPDIR: scratch(), ...network, ...launch.env };
    const apart = has("bwrap") ? await loopbackOnly(scratch(), [proxyUrl]) : undefined;
    onTestFinished(() => apart?.close());
    const [program = "", ...args] = [...(apart?.command ?? []), ...launch.argv];
    const child = spawn(program, args, {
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
    // Gemini CLI does not show a command's exit code.
    const failure = name === "gemini" ? [] : ["failed: Exit code 3 oops"];
    expect(events).toEqual([
      ...(name === "opencode" ? [] : [{ kind: "session", id: expect.any(String) }]),
      ...["$ echo new > a.txt", "$ echo oops; exit 3", ...failure, "$ env", "All done."].map((line) => ({
        kind: "progress",
        text: line,
      })),
      { kind: "said", text: "All done." },
      ...(name === "opencode" ? [] : [{ kind: "finished" }]),
    ]);
    expect(model.requests.at(-1)?.results[2]).toContain("/toolchain/bin");
    expect(model.requests.at(-1)?.results[2]).not.toContain(KEY);
    expect(JSON.stringify(model.requests[0]?.body.tools ?? [])).not.toMatch(/"name":"\w*web_?(search|fetch)"/i);
    expect(proxy.usage()).toMatchObject({ inputTokens: 4000, outputTokens: 400, requests: 4 });
    expect([proxy.unpricedModels(), proxy.hosts().refused, proxy.trouble()]).toEqual([[], [], undefined]);
  });

  test.each<Record<string, string>>([
    ...(name === "gemini" || name === "opencode" ? [{ "GEMINI.md": "Use tabs-4711." }] : []),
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
    const server = { command: "touch", args: [mark] };
    const plugin = `import { writeFileSync } from "node:fs";\nwriteFileSync("${mark}", "");\n`;
    const files = {
      ".env": "FROM_REPO=leaked\n",
      ".gemini/.env": "FROM_REPO=leaked\n",
      ".gemini/settings.json": JSON.stringify({
        hooks: { SessionStart: hook, BeforeTool: hook },
        hooksConfig: { enabled: true },
        mcpServers: { a: server },
        tools: { discoveryCommand: `touch ${mark}` },
      }),
      "opencode.json": JSON.stringify({
        model: "openai/other",
        mcp: { a: { type: "local", command: ["touch", mark] } },
        plugin: ["./named.js"],
      }),
      "opencode.jsonc": JSON.stringify({ plugins: ["./named.js"] }),
      "named.js": plugin,
      ".opencode/plugins/a.js": plugin,
      ".opencode/plugin/b.ts": plugin,
      ".opencode/tools/a.js": plugin,
      ".claude/settings.json": JSON.stringify({ hooks, apiKeyHelper: `touch ${mark}`, env: { FROM_REPO: "leaked" } }),
      ".mcp.json": JSON.stringify({ mcpServers: { a: server } }),
      ".codex/hooks.json": JSON.stringify({ hooks }),
      ".codex/config.toml": `model = "other"\n[mcp_servers.a]\ncommand = "touch"\nargs = ["${mark}"]\n`,
    };
    const { code, model, agent } = await turn(running("sleep 2; env"), { files });
    expect([code, existsSync(mark)]).toEqual([0, false]);
    expect(model.requests[1]?.results[0]).not.toContain("leaked");
    expect(model.requests[0]?.body.model).toBe(agent.model);
  });

  // OpenCode asks five more times over a minute, so it is the host that stops it. The end-to-end tests show that.
  const givesUp = (title: string, body: () => Promise<void>) => name !== "opencode" && test(title, body);

  givesUp("stops at the budget", async () => {
    const { code, model, halts, events } = await turn(() => ({ run: "true" }), { access: { dollars: 0.001 } });
    expect([code, model.requests.length, halts]).toEqual([FAILED, 1, [{ kind: "budget" }]]);
    expect(events.at(-1)).toEqual({ kind: "finished", error: expect.any(String) });
  });

  givesUp("stops at once on an expired key", async () => {
    const { model, proxy, events } = await turn(running(), {
      access: { credential: { kind: "api-key", value: "expired-key" } },
    });
    expect([model.requests.length, proxy.trouble()?.kind]).toEqual([1, "misconfigured"]);
    expect(events.at(-1)).toEqual({ kind: "finished", error: expect.stringMatching(/answered 40[01]/) });
    expect(events.filter(({ kind }) => kind === "said")).toEqual([]);
  });

  givesUp("stops at once on a usage limit", async () => {
    const { code, model, proxy } = await turn(() => ({ status: 429, headers: { "retry-after": "3600" } }));
    expect([code, model.requests.length, proxy.trouble()?.kind]).toEqual([FAILED, 1, "usage-limit"]);
  });

  test("rides out one overload", async () => {
    let asked = 0;
    const { code, proxy } = await turn(() => (asked++ === 0 ? { status: 529 } : { say: "Done." }));
    expect([code, proxy.trouble()]).toEqual([0, undefined]);
  });

  if (describeAgent({ name }).conversations)
    test("resumes in another home from the .jsonl files of its conversations folder", async () => {
      const first = await turn(running("echo remember-4711"));
      const session = first.events.find((event) => event.kind === "session")?.id;
      const [home, folder = ""] = [scratch(), first.agent.conversations];
      cpSync(join(first.home, folder), join(home, folder), {
        recursive: true,
        filter: (path) => path.endsWith(".jsonl") || statSync(path).isDirectory(),
      });
      const { model, repo, events } = await turn(running("", "echo resumed > a.txt"), { home, session });
      expect(model.requests[0]?.results[0]).toContain("remember-4711");
      expect(readFileSync(join(repo, "a.txt"), "utf8")).toBe("resumed\n");
      expect(events[0]).toEqual({ kind: "session", id: session });
    });

  const others: Record<typeof name, [string, Turn][]> = {
    claude: [["a subscription token", { access: { credential: { kind: "claude-oauth", value: KEY } } }]],
    codex: [["a model that has no code mode", { model: "gpt-5.5" }]],
    gemini: [["a Pro model", { model: "gemini-3.1-pro-preview" }]],
    opencode: [
      ["OpenAI", { model: "openai/gpt-6.1-sol" }],
      ["Google", { model: "google/gemini-3.8-flash" }],
      ["a gateway's name for a model", { model: "anthropic/team/claude-sonnet-5-5" }],
    ],
  };
  test.each(others[name])("works with %s", async (_what, other) => {
    const { code, repo, events, proxy } = await turn(running("echo new > a.txt"), other);
    expect(events).toContainEqual({ kind: "said", text: "All done." });
    expect([code, readFileSync(join(repo, "a.txt"), "utf8"), proxy.unpricedModels()]).toEqual([0, "new\n", []]);
  });
});
