import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeAgent } from "../../src/agents/describe.ts";
import { installAgent } from "../../src/agents/install.ts";
import { scratch, serve } from "../proxy/rig.ts";
import { run } from "../rig/tools.ts";

const agent = (version = "1.0.0") => ({ ...describeAgent({ name: "claude" }), package: { name: "tiny", version } });

/** The real npm, and a registry on loopback that has one package. */
async function withRegistry() {
  const root = scratch();
  const manifest = {
    name: "tiny",
    version: "1.0.0",
    engines: { node: ">=100" },
    scripts: { postinstall: `touch ${root}/script-ran` },
  };
  mkdirSync(join(root, "package/bin"), { recursive: true });
  writeFileSync(join(root, "package/package.json"), JSON.stringify(manifest));
  writeFileSync(join(root, "package/bin/tiny"), "#!/bin/sh\n", { mode: 0o700 });
  const tarball = execFileSync("tar", ["cz", "package"], { cwd: root });
  const asked: string[] = [];
  const url = await serve((request, response) => {
    asked.push(request.url ?? "");
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `${url}/tiny.tgz` } } };
    response.end(request.url?.endsWith(".tgz") ? tarball : JSON.stringify({ name: "tiny", versions }));
  });
  const home = join(root, "home");
  mkdirSync(home);
  writeFileSync(join(home, ".npmrc"), `registry=${url}\nupdate-notifier=false\n`);
  const options = { cache: join(root, "cache"), env: { PATH: process.env.PATH, HOME: home }, log() {} };
  return { root, url, asked, options };
}

test("racing installs agree, run no script, ignore a project around the cache, and are readable by all", async () => {
  const { root, url, asked, options } = await withRegistry();
  writeFileSync(join(root, "package.json"), '{"workspaces":["cache/agents/.*"]}');
  writeFileSync(join(root, ".npmrc"), `registry=${url}/from-the-project/\n`);
  const umask = process.umask(0o077);
  onTestFinished(() => void process.umask(umask));

  const [folder = "", other] = await Promise.all([installAgent(agent(), options), installAgent(agent(), options)]);
  expect(other).toBe(folder);
  expect(readdirSync(join(options.cache, "agents"))).toEqual(["tiny-1.0.0"]);
  const modes = ["", "bin", "bin/tiny", "package.json"].map((name) => statSync(join(folder, name)).mode & 0o777);
  expect(modes).toEqual([0o755, 0o755, 0o755, 0o644]);
  expect(existsSync(join(root, "script-ran"))).toBe(false);
  expect(asked.join()).not.toContain("from-the-project");

  asked.length = 0;
  expect([await installAgent(agent(), options), asked]).toEqual([folder, []]);
});

test("npm sees none of nightloop's secrets", async () => {
  const { root, options } = await withRegistry();
  writeFileSync(join(root, "spy.cjs"), `require("fs").writeFileSync("${root}/seen", JSON.stringify(process.env))`);
  const names = ["NIGHTLOOP_API_KEY", "GITHUB_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"];
  const secrets = Object.fromEntries(names.map((name) => [name, "s3cret"]));
  await installAgent(agent(), { ...options, env: { ...options.env, ...secrets, NODE_OPTIONS: `-r ${root}/spy.cjs` } });
  expect(readFileSync(join(root, "seen"), "utf8")).not.toContain("s3cret");
});

test.each(["9.9.9", "latest", "file:../x"])("the version %s is a fault with a remedy", async (version) => {
  const { options } = await withRegistry();
  await expect(installAgent(agent(version), options)).rejects.toHaveProperty(
    "remedy",
    expect.stringContaining("agent.version"),
  );
});

test("an agent that runs on Node, and needs a newer one, is a fault even from the cache", async () => {
  const { options } = await withRegistry();
  await installAgent(agent(), options);
  const onNode = { ...agent(), package: { ...agent().package, onNode: true } };
  await expect(installAgent(onNode, options)).rejects.toThrow(/needs Node 100 or newer/);
});

test("with no npm, the remedy is to get one", async () => {
  const failure = installAgent(agent(), { cache: scratch(), env: { PATH: scratch() }, log() {} });
  await expect(failure).rejects.toHaveProperty("remedy", expect.stringContaining("Put npm on PATH"));
});

test("a folder on PATH that cannot be searched puts nothing on stdout", async () => {
  const { root, options } = await withRegistry();
  const script = `const { installAgent } = await import(${JSON.stringify(import.meta.dirname)} + "/../../src/agents/install.ts");
    await installAgent(${JSON.stringify(agent())}, { cache: "${options.cache}", env: process.env, log() {} });`;
  // A file in a folder's place stops root too, which a folder's mode would not.
  const env = { ...options.env, PATH: `${root}/home/.npmrc:${options.env.PATH}` };
  const { stdout } = await run(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { env });
  expect(stdout).toBe("");
});

test("a command needs no install", async () => {
  expect(
    await installAgent(describeAgent({ command: "true" }), { cache: scratch(), env: {}, log() {} }),
  ).toBeUndefined();
});
