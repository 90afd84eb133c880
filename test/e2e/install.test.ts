import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitIn, machineEnv, ROOT, startProduct } from "../rig/product.ts";
import { FIX, issueBody } from "../rig/sample.ts";
import { exclusively, has, run } from "../rig/tools.ts";
import { folder, noSandbox, project } from "../rig/world.ts";
import { heldBy } from "../sandbox/support.ts";

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const npm = (cwd: string, ...args: string[]) => run("npm", args, { cwd, env: machineEnv() });

/** What a release's commit holds that an install reads. */
async function release() {
  const place = folder();
  for (const name of ["package.json", "package-lock.json", "action.yml", "README.md", "LICENSE"])
    copyFileSync(join(ROOT, name), join(place, name));
  await exclusively("build", async () => cpSync(join(ROOT, "dist"), join(place, "dist"), { recursive: true }));
  return place;
}

const SOURCES = {
  "npm pack": async (place: string) => join(place, (await npm(place, "pack", "--silent")).stdout.trim()),
  "a git URL": async (place: string) => {
    for (const args of [["init"], ["add", "-A"], ["commit", "-m", "Release"], ["tag", "v1"]]) gitIn(place)(...args);
    return `git+file://${place}#v1`;
  },
};

describe.skipIf(noSandbox)("an install outside the checkout", { timeout: 600_000 }, () => {
  test.each(Object.entries(SOURCES))("from %s does the main job", async (_, source) => {
    const prefix = folder();
    await npm(prefix, "install", "--global", "--prefix", prefix, await source(await release()));
    const { root, cache, git } = project();
    const options = { cwd: root, env: { ...machineEnv(), NIGHTLOOP_CACHE: cache } };
    const nightloop = async (...args: string[]) => (await run(join(prefix, "bin/nightloop"), args, options)).stdout;
    expect(await nightloop("--version")).toBe(`${version}\n`);
    writeFileSync(join(prefix, "issue.md"), issueBody(FIX));
    const { branch } = JSON.parse(await nightloop("try", "backlog", "--issue", join(prefix, "issue.md"), "--json"));
    expect(git("diff", "--name-only", "HEAD", branch)).toBe("src/cart.js\ntest/cart.test.js");
  });
});

test.skipIf(!has("docker"))("Ctrl-C during try leaves no container or volume", async () => {
  const issue = issueBody("echo waiting for Ctrl-C; touch /tmp/waiting; sleep 600");
  const { start } = project({ sandbox: { engine: "docker" } }, { "issue.md": issue });
  const { child, finished } = start(["try", "backlog", "--issue", "issue.md"]);
  const isWaiting = async () => {
    const { containers } = await heldBy(child.pid);
    await Promise.any(containers.map((name) => run("docker", ["exec", name, "test", "-e", "/tmp/waiting"])));
    return true;
  };
  await expect.poll(isWaiting, { timeout: 90_000, interval: 300 }).toBe(true);
  child.kill("SIGINT");
  const { code, stderr } = await finished;
  expect([code, stderr]).toEqual([3, expect.stringContaining("Try again when you are ready")]);
  expect(await heldBy(child.pid)).toEqual({ containers: [], volumes: [] });
});

describe("outside any repository", () => {
  const nightloop = (...args: string[]) => startProduct(args, { cwd: folder() }).finished;

  test.each(["--help", "-h", "help", "init --help", "try --help", "help validate"])(
    "%s prints usage on stdout",
    async (args) => {
      const usage = expect.stringMatching(/^Usage: nightloop/);
      expect(await nightloop(...args.split(" "))).toMatchObject({ code: 0, stdout: usage, stderr: "" });
    },
  );

  test.each(["--version", "-V"])("%s prints the version alone", async (flag) => {
    expect(await nightloop(flag)).toMatchObject({ code: 0, output: `${version}\n` });
  });

  test("no command at all lists them, as bad input", async () => {
    expect(await nightloop()).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/init.*try/s) });
  });
});
