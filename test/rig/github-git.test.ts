import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type GitHub, startGitHub } from "./github/index.ts";

const WORKFLOW = ".github/workflows/ci.yml";
let github: GitHub;
let folder: string;

function git(...args: string[]) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const env = { PATH: process.env.PATH, GIT_TERMINAL_PROMPT: "0", GIT_CONFIG_NOSYSTEM: "1" };
  return new Promise<{ ok: boolean; said: string }>((resolve) => {
    execFile("git", [...identity, ...args], { cwd: folder, env }, (error, stdout, stderr) =>
      resolve({ ok: !error, said: (stdout + stderr).trim() }),
    );
  });
}

async function commit(path: string, content: string | Buffer) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
  await git("add", ".");
  await git("commit", "-m", "Change");
  return (await git("rev-parse", "HEAD")).said;
}

const push = () => git("push", "--atomic", "origin", "HEAD:refs/heads/topic", "HEAD:refs/custom/state");
const refs = () => github.git("for-each-ref", "--format=%(refname)").split("\n");

beforeEach(async () => {
  github = await startGitHub({ files: { "a.txt": "a\n", [WORKFLOW]: "on: push\n" } });
  github.commit("main", { "b.txt": "b\n" });
  folder = mkdtempSync(join(tmpdir(), "nightloop-clone-"));
  const { GITHUB_SERVER_URL, GITHUB_TOKEN, GITHUB_REPOSITORY } = github.env;
  const server = GITHUB_SERVER_URL.replace("//", `//x-access-token:${GITHUB_TOKEN}@`);
  expect(await git("clone", "--depth=1", `${server}/${GITHUB_REPOSITORY}.git`, ".")).toMatchObject({ ok: true });
});

afterEach(async () => {
  rmSync(folder, { recursive: true, force: true });
  await github.close();
  expect(github.unimplemented).toEqual([]);
});

test("takes a large atomic push from a shallow clone, and a pull request follows it", async () => {
  await commit("c.txt", "c\n");
  await push();
  const pull = github.addPull({ head: "topic" });
  const sha = await commit("noise.bin", randomBytes(3_000_000));
  expect(await push()).toMatchObject({ ok: true });
  expect(github.pushes.map((call) => call.accepted)).toEqual([true, true]);
  expect([pull.headSha, github.git("rev-parse", "refs/pull/1/head")]).toEqual([sha, sha]);

  await git("push", "origin", ":topic");
  expect(pull.state).toBe("closed");
  expect((await git("push", "-f", "origin", "HEAD~:refs/pull/1/head")).said).toContain("deny updating a hidden ref");
});

test("serves any commit by SHA, to a request big enough to be compressed", async () => {
  const shas = Array.from({ length: 40 }, (_, n) => github.commit("other", { n: `${n}` }));
  github.deleteBranch("other");
  expect(await git("fetch", "--depth=1", "origin", ...shas)).toMatchObject({ ok: true });
});

test.each([
  [WORKFLOW, "x", `(refusing to allow a GitHub App to create or update workflow \`${WORKFLOW}\` without`],
  ["keys/id", "x", "remote: - File path is restricted"],
  ["c.txt", "one\nhunter2\n", "path: c.txt:2"],
  ["big.bin", Buffer.alloc(101 * 2 ** 20), "File big.bin is 101.00 MB; this exceeds GitHub's file size limit"],
])("refuses a push that writes %s, and keeps nothing of it", async (path, content, words) => {
  Object.assign(github.settings.rules, { paths: ["keys/**"], secrets: ["hunter2"] });
  const sha = await commit(path, content);
  await commit("later.txt", "x");
  expect(await push()).toEqual({ ok: false, said: expect.stringContaining(words) });
  expect(refs()).toEqual(["refs/heads/main"]);
  expect(() => github.git("cat-file", "-e", sha)).toThrow();
});

test("refuses a branch by name, and the rest of an atomic push with it", async () => {
  github.settings.rules.branches.push("top*");
  const { said } = await push();
  expect(said).toContain("remote: error: GH013: Repository rule violations found for refs/heads/topic.");
  expect(said).toContain("! [remote rejected] HEAD -> topic (push declined due to repository rule violations)");
  expect(refs()).toEqual(["refs/heads/main"]);
});

test("can refuse an innocent branch until it has merged the new workflows", async () => {
  github.settings.refuseStaleWorkflows = true;
  github.commit("main", { [WORKFLOW]: "on: issues\n" });
  await commit("c.txt", "c\n");
  expect((await push()).said).toContain("without `workflows` permission");
  await git("pull", "--no-rebase", "--no-edit");
  expect(await push()).toMatchObject({ ok: true });
});

test("refuses a read-only token and a revoked one", async () => {
  github.settings.permissions.contents = "read";
  expect((await push()).said).toMatch(/denied to github-actions\[bot\].*error: 403/s);
  github.settings.token = "another";
  expect((await git("fetch")).said).toContain("Authentication failed");
});

test("loses the reply to a push that landed", async () => {
  github.intercept(/^push .*refs\/heads\/topic/, { replyAfter: "drop" });
  expect(await push()).toMatchObject({ ok: false });
  expect(github.pushes).toMatchObject([{ accepted: true, status: "dropped" }]);
  expect(refs()).toContain("refs/heads/topic");
});

test("fails a whole push when a ref moves under it", async () => {
  await commit("c.txt", "c\n");
  github.intercept("push", { before: () => github.createBranch("topic") });
  expect(await push()).toMatchObject({ ok: false });
  expect(github.pushes).toMatchObject([{ accepted: false }]);
  expect(refs()).not.toContain("refs/custom/state");
});
