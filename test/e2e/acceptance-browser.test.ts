import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { describe, expect, onTestFinished, type TestContext, test } from "vitest";
import { startPostgres } from "../rig/postgres.ts";
import { ROOT } from "../rig/product.ts";
import { FIX, issueBody } from "../rig/sample.ts";
import {
  APP,
  criteriaOf,
  HALF_FIX,
  inBrowser,
  NO_WARNING,
  REST_OF_FIX,
  SHOP,
  TRUE_FIX,
  writeChecks,
} from "../rig/shop.ts";
import { has, need, orSkip } from "../rig/tools.ts";
import { ENGINES, noSandbox, project, world } from "../rig/world.ts";

const noBrowser = noSandbox || !has("chromium");
const SERVES = 'node -e "fetch(process.env.NIGHTLOOP_APP_URL).then((reply) => process.exit(reply.ok ? 0 : 1))"';
const QUIET = { criteria: criteriaOf("The page logs no warning"), checks: writeChecks({ "1.mjs": NO_WARNING }) };
const SERVED = { criteria: criteriaOf("The page is served"), checks: writeChecks({ "1.sh": SERVES }) };

for (const { engine, missing } of ENGINES) {
  test.skipIf(missing || noBrowser)(`on ${engine}, green tests do not hide a warning from the browser`, async () => {
    const { github, issue, run, ledger } = await world({ app: APP, sandbox: { engine } }, SHOP);
    const criteria = criteriaOf("The page logs no warning", "The page is served");
    const checks = writeChecks({ "1.mjs": NO_WARNING, "2.sh": SERVES });
    const agent = `${HALF_FIX}\necho '<img src="/logo.png">' >> src/index.html`;
    issue("", { body: issueBody(agent, { criteria, checks }) });
    expect((await run()).code).toBe(0);

    const [{ body, labels, draft, headSha, baseSha }] = github.pulls;
    expect([draft, labels.at(-1)]).toEqual([true, "parked:criteria-failed"]);
    expect(body).toContain(`| Base \`${baseSha.slice(0, 7)}\` | This change \`${headSha.slice(0, 7)}\` |`);
    expect(body).toMatch(
      /\| 1 \| The page logs no warning \| fail \(3 console messages\) \| ❌ fail: The page warned: format.*1 failed request\) \|/,
    );
    expect(body).toContain("| 2 | The page is served | pass | ✅ pass |");
    expect(body).toMatch(/failed request: GET .*logo\.png: 404/);
    expect(body).toContain("warning: format: no currency given, assuming GBP (×3)");
    expect(body).toContain(NO_WARNING);
    const { record } = ledger().tasks[0];
    for (const sha of [baseSha, headSha]) {
      expect(body).toContain(`/blob/${record}/screenshots/${sha}/1.png?raw=true)`);
      expect(github.git("show", `${record}:screenshots/${sha}/1.png`).slice(1, 4)).toBe("PNG");
    }
    expect(Object.fromEntries(github.statuses.map(({ context, state }) => [context, state]))).toEqual({
      "nightloop/gate": "success",
      "nightloop/acceptance": "failure",
    });
  });
}

describe.skipIf(noBrowser)("in the browser", () => {
  test("a criterion is proof enough, the verifier can try it, and try leaves a page with both pictures", async (context) => {
    const agent = `${TRUE_FIX}\nrm test/view.test.js`;
    const checks = `${QUIET.checks}\nnightloop-check 1`;
    const tried = await project({ app: APP }, SHOP).attempt(issueBody(agent, { ...QUIET, checks }));
    expect(tried.outcome, tried.output).toBe("ready");
    expect(tried.stderr).toMatch(/\| Screenshot: \S+\n.*\| PASS/);
    expect(tried.text).toContain("**Proof:** the check of criterion 1 fails without this change");

    const browser = await chromium.launch({ executablePath: orSkip(await need("chromium"), context).path });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(pathToFileURL(join(dirname(tried.log), "evidence.html")).href);
    expect(await page.getByRole("heading", { level: 2 }).textContent()).toMatch(/^Ready/);
    expect(await page.getByRole("row", { name: "logs no warning" }).innerText()).toMatch(/fail.*✓ pass/);
    const widths = await page.locator("img:visible").evaluateAll((all) => all.map((image) => image.naturalWidth));
    expect(widths).toEqual([1280, 1280]);
  });

  test("a browser that does not start is the loop's fault", async () => {
    const setup = 'mkdir -p "$HOME/bin" && cp /bin/false "$HOME/bin/google-chrome"';
    const terms = { app: APP, setup, sandbox: { env: { PATH: "$HOME/bin:$PATH" } } };
    const tried = await project(terms, SHOP).attempt(issueBody(TRUE_FIX, QUIET));
    expect(tried).toMatchObject({ code: 3, stderr: expect.stringMatching(/browser does not start.*Install Chrome/s) });
  });

  test("the Playwright tests that the change added are run, and no others", { timeout: 240_000 }, async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules/playwright-core/package.json"), "utf8"));
    const spec = (from: string, text: string) => `import { expect, test } from "${from}";
test("shows ${text}", async ({ page }) => {
  await page.goto("/");
  await expect(page.locator("#total")).toHaveText("${text}", { timeout: 1000 });
});`;
    const { attempt } = project(
      { app: APP, setup: "npm install --no-package-lock --no-audit --no-fund", goal: { scope: ["**"] } },
      {
        ...SHOP,
        ".gitignore": "node_modules\n",
        "package.json": JSON.stringify({ type: "module", devDependencies: { "@playwright/test": version } }),
        "playwright.config.js": `import { defineConfig, devices } from "@playwright/test";
export default defineConfig({
  testDir: "e2e",
  webServer: { command: "node server.js", port: 3000 },
  projects: ["Desktop Chrome", "Desktop Firefox"].map((name) => ({ name, use: devices[name] })),
});`,
        "e2e/fixtures.js": 'export { expect, test } from "@playwright/test";\n',
        "e2e/old.spec.js": spec("@playwright/test", "something else"),
      },
    );
    const adding = (path: string, from: string) => `cat > ${path} <<'END'\n${spec(from, "Total €24.00")}\nEND`;

    const half = await attempt(issueBody(`${HALF_FIX}\n${adding("e2e/total.spec.js", "./fixtures.js")}`, SERVED));
    expect(half.reason, half.output).toBe("criteria-failed");
    expect(half.text).toMatch(/browser tests that this change added \| +\| ❌ fail.*Received: "Total £24.00"/s);

    // Outside the project's testDir, too.
    const agent = `${HALF_FIX}\n${REST_OF_FIX}\n${adding("total.spec.js", "@playwright/test")}`;
    const whole = await attempt(issueBody(agent, SERVED));
    expect(whole.outcome, whole.text).toBe("ready");
    expect(whole.fullLog).toMatch(/browser-tests\.sh\].* 1 passed/);
  });
});

describe.skipIf(noSandbox)("an app that does not start", () => {
  test("on the head alone is the change's fault, and no verifier is paid", async () => {
    const agent = `${FIX}\necho 'throw new Error("no view");' >> src/view.js`;
    const tried = await project({ app: APP }, SHOP).attempt(issueBody(agent, SERVED));
    expect(tried.reason).toBe("criteria-failed");
    expect(tried.text).toMatch(/starts on the base and does not start with this change.*Error: no view/s);
    expect(tried.stderr).not.toContain("Writing the acceptance checks");
  });

  test.each([
    ["exits", { start: "echo no config; exit 1" }, /no config\napp.start ended \(1\)/],
    ["listens elsewhere", { url: "http://localhost:3001", timeout: "1s" }, /3001 did not answer within 1 s/],
  ])("on the base, because it %s, is a fault that uses up no issue", async (_, app, message) => {
    const { github, issue, run, ledger } = await world({ app: { ...APP, ...app } }, SHOP);
    issue(FIX);
    const { code, stderr } = await run();
    expect([code, github.pulls, ledger().tasks]).toEqual([3, [], []]);
    expect(stderr).toContain("The app does not start on the base");
    expect(stderr).toMatch(message);
  });

  test("after a person's push parks the PR, and the next push is checked by the same scripts", async () => {
    const { github, issue, run } = await world({ app: APP }, SHOP);
    issue("", { body: issueBody(FIX, SERVED) });
    await run();
    const [pull] = github.pulls;
    github.commit(pull.head, { "server.js": 'throw new Error("no server");\n' });
    await run();
    expect([pull.draft, pull.labels.at(-1)]).toEqual([true, "parked:criteria-failed"]);
    expect(pull.body).toContain("Error: no server");
    github.commit(pull.head, { "server.js": SHOP["server.js"] });
    expect((await run()).stdout).not.toContain("Writing the acceptance checks");
    expect([pull.draft, pull.labels]).toEqual([false, ["nightloop"]]);
  });
});

describe.skipIf(noBrowser)("with PostgreSQL behind the app", () => {
  const server = `import { execFileSync } from "node:child_process";
import { createServer } from "node:http";

const sql = (text) => execFileSync("psql", [process.env.DATABASE_URL, "-XqAtc", text], { encoding: "utf8" });
sql("select from visits");
createServer(({ url }, response) => {
  if (url === "/visit") sql("insert into visits default values");
  response.end(sql("select count(*) from visits"));
}).listen(3000, "localhost");
`;
  const reset = 'psql "$DATABASE_URL" -Xqc "drop table if exists visits; create table visits ()"';
  // Each passes only on a table that is empty when it begins, and that nobody else writes to meanwhile.
  const scripts = {
    "1.mjs": inBrowser('await page.goto(`${url}/visit`);\n  assert.equal((await page.innerText("body")).trim(), "1");'),
    "2.sh": `psql "$DATABASE_URL" -Xqc "insert into visits default values"; sleep 0.3
test "$(psql "$DATABASE_URL" -XAtc "select count(*) from visits")" = 1`,
  };
  const criteria = criteriaOf("A first visit counts one", "So does a first row");

  async function withDatabase(context: TestContext, engine?: string) {
    const postgres = orSkip(await startPostgres(), context);
    onTestFinished(postgres.stop);
    const sandbox = { ...(engine && { engine }), ports: [postgres.port], reset, env: { DATABASE_URL: postgres.url } };
    return { postgres, ...project({ app: APP, sandbox }, { ...SHOP, "server.js": server }) };
  }

  for (const { engine, missing } of ENGINES) {
    test.skipIf(missing)(`checks take turns on ${engine}, each after sandbox.reset`, async (context) => {
      const { postgres, attempt } = await withDatabase(context, engine);
      const checks = `${writeChecks(scripts)}\nnightloop-check 2\nnightloop-check 2`;
      const tried = await attempt(issueBody(FIX, { criteria, checks }));
      expect(tried.outcome, tried.output).toBe("ready");
      expect(tried.text.match(/\| pass \| ✅ pass \|/g)).toHaveLength(2);
      expect(tried.stderr.match(/\| PASS/g)).toHaveLength(2);
      expect(await postgres.query("select count(*) from visits")).toBe("1");
    });
  }

  test("a database that fails midway is a fault, and no verdict on the change", async (context) => {
    const { attempt } = await withDatabase(context);
    const freeze = 'psql "$DATABASE_URL" -Xqc "alter role shop set default_transaction_read_only = on"';
    const tried = await attempt(issueBody(FIX, { criteria, checks: `${writeChecks({ "2.sh": "true" })}\n${freeze}` }));
    expect(tried).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/sandbox.reset fails on the base.*read-only/s),
    });
  });
});
