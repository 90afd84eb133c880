import { execFileSync, spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { readHosting } from "../../src/run/hosting.ts";
import { calls } from "../health/night.ts";
import type { GitHub } from "../rig/github/index.ts";
import { DUMMY_KEY } from "../rig/product.ts";
import { CRITERIA, FIX, report } from "../rig/sample.ts";
import { CONTRACT, contractWith, ENGINES, noSandbox, scriptedModel, world } from "../rig/world.ts";

const HOUR = 3_600_000;
const keys = generateKeyPairSync("rsa", {
  modulusLength: 2048,
  publicKeyEncoding: { type: "spki", format: "pem" },
  privateKeyEncoding: { type: "pkcs1", format: "pem" },
});
const AS_APP = { GITHUB_TOKEN: "unused", NIGHTLOOP_APP_ID: "42", NIGHTLOOP_APP_PRIVATE_KEY: keys.privateKey };

function install(github: GitHub, life: { tokenMs: number; lagMs?: number }) {
  Object.assign(github.settings, { login: "shop-night[bot]", app: { id: "42", publicKey: keys.publicKey, ...life } });
}
const mints = (github: GitHub) => github.requests.filter(({ summary }) => summary.endsWith("/access_tokens"));
const refusals = (github: GitHub) => github.requests.filter(({ status }) => status === 401);

describe("a GitHub App", () => {
  test.skipIf(noSandbox)("has its token renewed ahead of expiry, for this repository alone", async () => {
    const { github, issue, run, afterPreflight } = await world({ acceptance: false });
    install(github, { tokenMs: 5 * 60_000 + 3000 });
    issue(FIX);
    afterPreflight(() => sleep(3000));
    const { code, output } = await run(AS_APP);
    expect([code, github.pulls[0].author, refusals(github)]).toEqual([0, "shop-night[bot]", []]);
    expect(mints(github).length).toBeGreaterThan(1);
    expect(mints(github)[0].body).toEqual({ repositories: ["shop"] });
    for (const token of github.appTokens.keys()) expect(output).not.toContain(token);
  });

  test("has its token renewed when the API or git refuses it, and an idle run makes three requests", async () => {
    const { github, run, ledger } = await world();
    install(github, { tokenMs: HOUR });
    const revoke = () => github.appTokens.clear();
    github.intercept("query", { before: revoke });
    github.intercept("query", { after: revoke }, { skip: 1 });
    expect((await run(AS_APP)).code).toBe(0);
    expect([mints(github).length, refusals(github).length, ledger().runs.length]).toEqual([3, 1, 1]);
    calls(github);
    await run({ ...AS_APP, NIGHTLOOP_APP_PRIVATE_KEY: keys.privateKey.replaceAll("\n", "\\n") });
    expect(calls(github)).toEqual(["GET /installation", "POST /app/installations/7/access_tokens", "query"]);
  });

  test("waits for a new token that GitHub does not know yet", async () => {
    const { github, run } = await world();
    install(github, { tokenMs: HOUR, lagMs: 2000 });
    expect((await run(AS_APP)).code).toBe(0);
  });

  test.each([
    [{ NIGHTLOOP_APP_ID: "43" }, /^The GitHub App could not sign in.*\nCheck app-id.*\n$/],
    [{ NIGHTLOOP_APP_PRIVATE_KEY: "not-a-key" }, /^The input app-private-key is not a private key.\n.*\n$/],
    [{ NIGHTLOOP_APP_PRIVATE_KEY: "" }, /^The input app-private-key .* is missing.\n.*\n$/],
  ])("with %j gets one message", async (wrong, message) => {
    const { github, run } = await world();
    install(github, { tokenMs: HOUR });
    expect((await run({ ...AS_APP, ...wrong })).stderr).toMatch(message);
  });
});

test.skipIf(noSandbox)("under a personal token, our own comments are no commands, replies or briefs", async () => {
  const { github, issue, run, plan, status } = await world({ acceptance: false });
  github.addUser("owner", "admin");
  github.settings.login = "owner";
  const vague = issue("", { body: "Vague." });
  await run();
  expect([vague.comments[0].author, (await plan()).steps]).toEqual(["owner", []]);

  const script = `cp /tmp/prompt src/prompt.txt\n${report({ status: "blocked", summary: "I need a decision." })}`;
  github.edit(vague, `~~~agent\n${script}\n~~~\n\n${CRITERIA}`);
  await run();
  const [pull] = github.pulls;
  expect(pull.labels).toContain("parked:blocked");
  expect(github.git("show", `${pull.headSha}:src/prompt.txt`)).not.toContain("nightloop is skipping");

  // The token's owner is still a person, and both answers name commands.
  for (const where of [pull, status() ?? pull]) github.comment(where, "/nightloop dance", { by: "owner" });
  expect((await run()).stdout).not.toContain("Turn 1");
  expect([pull, status()].map((where) => where?.comments.map(({ author }) => author))).toEqual([
    ["owner", "owner"],
    ["owner", "owner"],
  ]);
  expect((await plan()).steps).toEqual([]);
});

describe("the model's credential", () => {
  const TOKEN = { NIGHTLOOP_API_KEY: undefined, NIGHTLOOP_CLAUDE_OAUTH_TOKEN: DUMMY_KEY };

  test.skipIf(noSandbox)("a Claude subscription token serves Claude Code, through a gateway's path", async () => {
    const { github, issue, run } = await world({ agent: "claude", acceptance: false });
    const model = await scriptedModel(({ step }) =>
      step === 0 ? { run: `${FIX}\nenv | rev > src/env.txt` } : { say: "Done." },
    );
    issue("");
    expect((await run({ ...TOKEN, NIGHTLOOP_BASE_URL: `${model.url}/team/anthropic/` })).code).toBe(0);
    expect([model.probes.length, model.requests.length]).toEqual([1, 2]);
    for (const { path, headers } of [...model.probes, ...model.requests]) {
      expect(path).toMatch(/^\/team\/anthropic\/v1\/messages/);
      expect([headers.authorization, headers["x-api-key"]]).toEqual([`Bearer ${DUMMY_KEY}`, undefined]);
      expect(headers["anthropic-beta"]).toContain("oauth");
    }
    const seen = [...github.git("show", `${github.pulls[0].headSha}:src/env.txt`)].reverse().join("");
    expect([seen.includes("NIGHTLOOP_REPORT"), seen.includes(DUMMY_KEY)]).toEqual([true, false]);
  });

  test.each([{ agent: "opencode" }, { agent: "claude", acceptance: { agent: "codex" } }])(
    "it serves no other agent: %j",
    async (terms) => {
      const { run } = await world(terms);
      const model = await scriptedModel(() => ({ say: "" }));
      expect(await run({ ...model.env, ...TOKEN })).toMatchObject({
        code: 3,
        stderr: expect.stringContaining("claude-oauth-token is for Claude Code alone"),
      });
      expect(model.probes).toHaveLength(terms.agent === "claude" ? 1 : 0);
    },
  );
});

describe("setup-secrets", () => {
  const SECRET = "registry/secret+0123456789";
  const env = { NIGHTLOOP_SETUP_SECRETS: `REGISTRY_TOKEN=${SECRET}\r\n\r\nPIN=1234\n` };
  const setup = `test -n "$REGISTRY_TOKEN" || { echo unauthorised; exit 1; }
echo "using $REGISTRY_TOKEN"
echo "token=$REGISTRY_TOKEN" > ~/.registryrc; chmod 400 ~/.registryrc
mkdir -p vendor; echo INSTALLED > vendor/lib
printf 'me:%s' "$REGISTRY_TOKEN" | base64 > vendor/auth
node -p 'encodeURIComponent(process.env.REGISTRY_TOKEN)' > vendor/url`;

  for (const { engine, missing } of ENGINES) {
    test.skipIf(missing)(
      `reach only setup on the base, and a head that needs them is a draft (${engine})`,
      async () => {
        const terms = { setup, sandbox: { engine }, goal: { verify: 'test -z "$REGISTRY_TOKEN" && node --test' } };
        const { github, issue, run, cache } = await world(terms, { ".gitignore": "vendor\n" });
        issue(
          `${FIX}\n{ env; cat ~/.registryrc vendor/lib vendor/url; base64 -d vendor/auth | cat -v; } | rev > src/seen.txt`,
        );
        const { code, output } = await run(env);
        expect(code, output).toBe(0);
        const [pull] = github.pulls;
        expect(pull, output).toMatchObject({ draft: true, labels: ["nightloop"] });
        expect(pull.body).toContain("not given setup-secrets");
        expect(output).toContain("PIN in setup-secrets is too short");

        const seen = execFileSync("rev", {
          input: github.git("show", `${pull.headSha}:src/seen.txt`),
          encoding: "utf8",
        });
        expect(seen).toMatch(/token=x+\nINSTALLED/);
        expect(seen + output + pull.body).not.toMatch(/0123456789|REGISTRY_TOKEN=/);
        const holds = (text: string, name: string) => spawnSync("grep", ["-rqF", text, join(cache, name)]).status === 0;
        expect([holds("INSTALLED", "layers"), holds("using [redacted]", "logs")]).toEqual([true, true]);
        for (const text of [SECRET, encodeURIComponent(SECRET), btoa(`me:${SECRET}`)])
          expect(holds(text, "")).toBe(false);
      },
    );
  }
});

describe("GitHub Enterprise Server", () => {
  test.skipIf(noSandbox)("a night goes through /api/v3 and /api/graphql, as an App too", async () => {
    const { github, issue, run } = await world();
    const server = github.env.GITHUB_SERVER_URL;
    github.settings.enterprise = true;
    install(github, { tokenMs: HOUR });
    issue(FIX);
    github.commit("main", { [CONTRACT]: contractWith({ acceptance: false }) });
    const urls = { GITHUB_API_URL: `${server}/api/v3`, GITHUB_GRAPHQL_URL: `${server}/api/graphql` };
    expect((await run({ ...AS_APP, ...urls, GITHUB_RUN_ID: "77" })).code).toBe(0);
    expect(github.pulls[0].body).toContain(`${server}/acme/shop/actions/runs/77`);
    expect((await run({ GITHUB_API_URL: undefined, GITHUB_GRAPHQL_URL: undefined })).code).toBe(0);
  });

  test("a server too old for the query is named as the cause", async () => {
    const { github, run } = await world();
    const errors = [{ message: "Field 'refUpdateRule' doesn't exist on type 'Ref'" }];
    github.intercept("query", { reply: { status: 200, body: { errors } } });
    expect((await run()).stderr).toContain("Upgrade GitHub Enterprise Server");
  });

  test.each([
    ["https://git.example.com", "https://git.example.com/api/v3", "https://git.example.com/api/graphql"],
    ["https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"],
    ["https://github.com", "https://api.github.com", "https://api.github.com/graphql"],
  ])("either address of %s gives the rest", (server, apiUrl, graphqlUrl) => {
    for (const given of [{ GITHUB_SERVER_URL: `${server}/` }, { GITHUB_API_URL: apiUrl }]) {
      const hosting = readHosting({ GITHUB_REPOSITORY: "acme/shop", GITHUB_TOKEN: "token", ...given });
      expect(hosting).toMatchObject({ apiUrl, graphqlUrl, gitUrl: `${server}/acme/shop.git` });
    }
  });
});
