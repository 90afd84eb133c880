import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopWorkflow, watchdogWorkflow } from "../../src/cli/init/workflows.ts";
import { DAY, HOUR, judged, ledgerWith, runAt, store } from "../health/report-ledgers.ts";
import { gitIn, ROOT, startProduct } from "../rig/product.ts";
import { folder, world } from "../rig/world.ts";

const LOOP = ".github/workflows/nightloop.yml";
const WATCHDOG = ".github/workflows/watchdog.yml";
const withCron = (cron: string) => loopWorkflow([], "Asia/Tokyo").replace(/cron: ".*?"/, `cron: "${cron}"`);
const HOURLY = withCron("17 * * * *");
const ran = (ago: number) => ledgerWith({ runs: [runAt(Date.now() - ago)] });

async function watched(files: Record<string, string> = {}) {
  const { github, cache } = await world({}, { [LOOP]: HOURLY, [WATCHDOG]: watchdogWorkflow("UTC"), ...files });
  github.settings.permissions = { contents: "read", issues: "write", "pull-requests": "none", statuses: "none" };
  const summary = join(folder(), "summary");
  async function watch() {
    writeFileSync(summary, "");
    const before = github.requests.length;
    const env = {
      ...github.env,
      NIGHTLOOP_MODE: "watch",
      NIGHTLOOP_CACHE: cache,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_WORKFLOW_REF: `${github.env.GITHUB_REPOSITORY}/${WATCHDOG}@refs/heads/main`,
    };
    const result = await startProduct([], { entry: join(ROOT, "dist/action.js"), env }).finished;
    expect([github.unimplemented, github.pushes]).toEqual([[], []]);
    const calls = github.requests.slice(before).filter(({ kind }) => kind === "rest" || kind === "graphql");
    return { ...result, calls: calls.map((call) => call.summary), summary: readFileSync(summary, "utf8") };
  }
  return { github, watch };
}

test("a cron that stops opens one alert, is red while it stands, and closes it on recovery", async () => {
  const { github, watch } = await watched();
  store(github, ran(11 * HOUR));
  expect(await watch()).toMatchObject({ code: 0, calls: ["query"], summary: expect.stringContaining("last ran") });

  store(github, ran(2 * DAY));
  expect(await watch()).toMatchObject({ code: 1, stdout: expect.stringMatching(/^::error::A run was due/) });
  expect(await watch()).toMatchObject({ code: 1, calls: ["query"] });
  expect(github.issues).toMatchObject([
    { state: "open", labels: ["nightloop:alert"], body: expect.stringContaining("17 * * * * (Asia/Tokyo)") },
  ]);

  store(github, ran(0));
  expect((await watch()).code).toBe(0);
  expect(github.issues).toMatchObject([
    { state: "closed", comments: [{ body: expect.stringContaining("recovered") }] },
  ]);
  expect(await watch()).toMatchObject({ code: 0, calls: ["query"] });
});

test("days off raise nothing, and nor does a run that is still going", async () => {
  const today = new Date(Date.now() + 9 * HOUR).getUTCDay();
  const { github, watch } = await watched({ [LOOP]: withCron(`17 * * * ${(today + 2) % 7},${(today + 3) % 7}`) });
  store(github, ran(2 * DAY));
  expect((await watch()).code).toBe(0);
  const lease = { run: "a", machine: "b", pid: 1, until: Date.now() + HOUR, reserved: 0 };
  store(github, { ...ran(30 * DAY), tasks: [judged(1, 0, { lease })] });
  expect([(await watch()).code, github.issues]).toEqual([0, []]);
});

test("a loop that has never run is given until its first slot has passed", async () => {
  const { github, watch } = await watched();
  expect(await watch()).toMatchObject({ code: 0, stdout: expect.stringContaining("No run has been recorded yet") });

  const old = github
    .git("cat-file", "commit", "main")
    .replace(/> \d+ /g, `> ${Math.floor((Date.now() - DAY) / 1000)} `);
  const file = join(folder(), "commit");
  writeFileSync(file, old);
  github.git("update-ref", "refs/heads/main", gitIn(github.path)("hash-object", "-t", "commit", "-w", file));
  github.commit("main", { "README.md": "A later commit to another file.\n" });
  expect((await watch()).code).toBe(1);
  expect(github.issues[0].body).toMatch(/was due.*No run has been recorded yet/);
});

test("lost replies make neither a second alert nor a second comment", async () => {
  const { github, watch } = await watched();
  store(github, ran(2 * DAY));
  github.intercept("POST /issues", { replyAfter: "drop" });
  expect([(await watch()).code, (await watch()).code, github.issues.length]).toEqual([1, 1, 1]);
  store(github, ran(0));
  github.intercept(/POST .*comments/, { replyAfter: "drop" });
  expect([(await watch()).code, (await watch()).code]).toEqual([1, 0]);
  expect(github.issues).toMatchObject([{ state: "closed", comments: [{}] }]);
});

test("a copy of the alert is closed, and a person's issue with the label is left alone", async () => {
  const { github, watch } = await watched();
  github.addIssue({ body: "Mine", labels: ["nightloop:alert"] });
  store(github, ran(2 * DAY));
  await watch();
  github.addIssue({ body: github.issues[1].body, labels: ["nightloop:alert"] });
  await watch();
  expect(github.issues).toMatchObject([{ state: "open", body: "Mine" }, { state: "open" }, { state: "closed" }]);
});

test("each other way of dying is loud within one watch, on the same issue", async () => {
  const { github, watch } = await watched();
  async function expectAlert(pattern: RegExp) {
    expect(await watch()).toMatchObject({ code: 1, summary: expect.stringMatching(pattern) });
    expect(github.issues).toMatchObject([{ state: "open", body: expect.stringMatching(pattern) }]);
  }
  store(github, "{ not JSON");
  await expectAlert(/ledger cannot be read.*git push origin/s);
  const why = "The key expired.\n```\n@maintainer\n::warning::forged";
  store(github, ledgerWith({ runs: [2, 1].map((hours) => runAt(Date.now() - hours * HOUR, "fault", why)) }));
  await expectAlert(/all ended in a fault.*````text\nThe key expired/s);
  expect((await watch()).stdout).not.toMatch(/^::warning/m);
  store(github, ran(0));
  github.commit("main", { [LOOP]: HOURLY.replace(/ {2}schedule.*\n/, "") });
  await expectAlert(/no schedule/);
  github.commit("main", { [LOOP]: `${HOURLY}\t- [` });
  await expectAlert(/workflow cannot be read/);
  github.commit("main", { [LOOP]: null });
  await expectAlert(/No workflow on the default branch/);
});

test("a fork under another name is known by the watchdog's own step", async () => {
  const renamed = (text: string) => text.replace(/\S+\/nightloop@/, "someone/owl@");
  const { github, watch } = await watched({ [LOOP]: renamed(HOURLY), [WATCHDOG]: renamed(watchdogWorkflow("UTC")) });
  store(github, ran(0));
  expect((await watch()).code).toBe(0);
});

test("a watchdog that cannot write, or has no token that works, is red and says why", async () => {
  const { github, watch } = await watched();
  store(github, ran(2 * DAY));
  github.settings.permissions.issues = "read";
  expect(await watch()).toMatchObject({ code: 1, stdout: expect.stringMatching(/was due.*Grant issues: write/) });
  github.settings.token = "another";
  expect(await watch()).toMatchObject({ code: 1, stdout: expect.stringContaining("token that has not expired") });
});
