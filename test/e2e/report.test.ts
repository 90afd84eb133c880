import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, judged, ledgerWith, runAt, store } from "../health/report-ledgers.ts";
import { playMonth } from "../health/report-month.ts";
import { has } from "../rig/tools.ts";
import { CONTRACT, folder, world } from "../rig/world.ts";

async function reporting() {
  const { github, start } = await world();
  return { github, report: (...args: string[]) => start(["report", ...args]).finished };
}

test.each([
  ["sound", {}, /^$/],
  ["broken", { [CONTRACT]: "goals: 3\n" }, /Warning: .*nightloop\.yml/s],
])("with a %s contract, it counts what was merged since the last run and writes nothing", async (_, files, warning) => {
  const { github, report } = await reporting();
  const then = Date.now() - DAY;
  const pulls = [1, 2, 3].map((n) => github.addPull({ head: `nightloop/task-${n}`, files: { [`${n}.txt`]: "" } }));
  const tasks = pulls.map(({ number }) => judged(number, then));
  const spend = { [new Date(then).toISOString().slice(0, 10)]: { backlog: 6 } };
  store(github, ledgerWith({ tasks, spend, runs: [runAt(then - 9 * DAY), runAt(then, "cap-reached")] }));
  github.merge(pulls[0]);
  github.close(pulls[1]);
  github.commit("main", files);

  const { code, stdout, stderr } = await report("--json", "--since", "7d");
  expect([code, stderr]).toEqual([0, expect.stringMatching(warning)]);
  expect(JSON.parse(stdout)).toMatchObject({
    bottleneck: { limits: ["review"] },
    runs: { total: 1 },
    pulls: { merged: 1, closed: 1, waiting: 1 },
    seconds: { review: { count: 2 } },
    dollars: { perMergedPull: 6 },
  });
  expect((await report()).stdout).toMatch(/The limit is .*2 runs.*\$6\.00 per merged/s);
  expect([github.pushes, github.requests.filter(({ write }) => write)]).toEqual([[], []]);
});

test("no ledger is an empty report, bad input is 2, and a corrupt ledger is 3", async () => {
  const { github, report } = await reporting();
  const page = join(folder(), "report.html");
  expect(await report("--html", page)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("No run is recorded"),
  });
  expect(readFileSync(page, "utf8")).not.toMatch(/NaN|undefined|Infinity/);
  expect(await report("--since", "soon")).toMatchObject({ code: 2, stderr: expect.stringContaining("such as 7d") });
  expect(await report("--json", "--html", join(page, "x"))).toMatchObject({ code: 2, stdout: "" });
  store(github, "[");
  expect(await report()).toMatchObject({ code: 3, stdout: "", stderr: expect.stringContaining("cannot be read") });
});

test.skipIf(!has("chromium"))(
  "in Chromium the page draws the month, asks for nothing, and keeps text as text",
  async () => {
    const { github, report } = await reporting();
    const markup = `</td></svg><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>&amp;${"w".repeat(150)}`;
    const { ledger, until } = playMonth(Math.floor(Date.now() / DAY - 27) * DAY);
    store(github, {
      ...ledger,
      tasks: [...ledger.tasks, judged(999, until - HOUR, { title: markup, goal: markup, reason: "stalled" })],
      spend: { ...ledger.spend, [new Date().toISOString().slice(0, 10)]: { [markup]: 1 } },
      faults: [{ step: "key", since: until, message: markup }],
    });
    const file = join(folder(), "report.html");
    expect((await report("--html", file)).code).toBe(0);

    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const heard: string[] = [];
    page.on("request", (request) => heard.push(request.url())).on("console", (message) => heard.push(message.text()));
    await page.goto(`file://${file}`);

    expect(await page.locator("#bottleneck").innerText()).toContain(
      "the supply of issues and review, not the schedule",
    );
    expect((await page.locator("dd").allInnerTexts()).slice(0, 2)).toEqual(["189", "83%"]);
    const drawn = (selector: string, side: "width" | "height") =>
      page
        .locator(selector)
        .evaluateAll((all, side) => all.reduce((sum, each) => sum + each.getBoundingClientRect()[side], 0), side);
    for (const [chart, side] of [
      [".plot", "height"],
      [".bars", "width"],
    ] as const) {
      const ratio = (await drawn(`${chart} .cap-reached`, side)) / (await drawn(`${chart} .nothing-eligible`, side));
      expect(ratio).toBeCloseTo(64 / 93, 2);
    }
    expect((await page.locator("main").innerText()).split(markup)).toHaveLength(5);
    expect(await page.locator("img, script").count()).toBe(0);
    expect(heard).toEqual([`file://${file}`]);
    await page.setViewportSize({ width: 375, height: 700 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
  },
);
