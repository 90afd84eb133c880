import { describe, expect, test } from "vitest";
import { fenced, nights } from "../rig/goals.ts";
import type { Reply } from "../rig/model.ts";
import { cacheIn } from "../rig/product.ts";
import { ADD_TEST, CRITERIA, EDIT, FIX, LABEL, report } from "../rig/sample.ts";
import { folder, noSandbox, scriptedModel } from "../rig/world.ts";

const BOTH_FILES = ["src/cart.js", "test/cart.test.js"];
/** Edits and hangs. Only an agent that is given that edit back finishes. */
const HALF_THEN_HANG = `if grep -q quantity src/cart.js; then\n${ADD_TEST}\nelse ${EDIT}; echo EDITED; sleep 1000; fi`;
const EDITED = /\| EDITED/;
/** A checkpoint every 1.2 s. */
const SHORT_LEASE = { NIGHTLOOP_LEASE_MINUTES: "0.05" };
const anotherRunner = () => ({ NIGHTLOOP_CACHE: cacheIn(folder()) });

describe.skipIf(noSandbox)("turns", () => {
  test.each(["claude", "codex"])(
    "%s continues its conversation: next turn, another runner, a revision",
    async (agent) => {
      const { github, issue, start, night, changed } = await nights({ agent });
      const replies: Reply[] = [
        { run: `${EDIT}; echo FIRST-$((6*7))\n${report({ status: "continue" })}` },
        { say: "Half done." },
        { run: "echo SECOND-$((6*7))" },
        // The agents write their conversations a moment after they send them.
        { run: `until grep -rq --include="*.jsonl" SECOND-$((6*7)) ~/.${agent}; do sleep 0.05; done` },
        { say: "This comes too late.", delayMs: 600_000 },
        { run: `${ADD_TEST}\n${report({ summary: "All done." })}` },
        { say: "Done." },
        { run: `echo // note >> src/cart.js\n${report({})}` },
      ];
      const model = await scriptedModel(() => replies.shift() ?? { say: "Done." });
      const made = issue("", { body: CRITERIA });
      const first = start(["run"], model.env);
      await expect.poll(() => model.requests.length, { timeout: 90_000 }).toBe(5);
      first.child.kill("SIGINT");
      expect((await first.finished).stdout).toContain("Interrupted.");
      expect(model.requests[2].results.join()).toContain("FIRST-42");
      expect(model.requests[2].prompt.match(/# The task/g)).toHaveLength(1);

      github.comment(made, "Mind the PENNIES.");
      await night({ ...model.env, ...anotherRunner() });
      expect(model.requests[5].results.join()).toMatch(/FIRST-42.*SECOND-42/s);
      expect(model.requests[5].prompt).toContain("Mind the PENNIES.");
      expect(changed(github.pulls[0])).toEqual(BOTH_FILES);
      expect(github.pulls[0].body).toContain("All done.");

      github.comment(github.pulls[0], "/nightloop revise Add a NOTE.");
      await night({ ...model.env, ...anotherRunner() });
      expect(model.requests[7].results.join()).toMatch(/FIRST-42.*SECOND-42/s);
      expect(model.requests[7].step).toBe(model.requests[5].step + 1);
      expect(model.requests[7].prompt).toContain("Add a NOTE.");
    },
  );

  test("an agent with no conversation is given its summaries and flags, and told of its last turn", async () => {
    const { issue, night } = await nights({ budget: { turns: 2 } });
    const half = report({ status: "continue", summary: "Half done.", flagged: [{ item: "docs", reason: "No time." }] });
    issue(`if grep -q quantity src/cart.js; then\n${ADD_TEST}\nelse ${EDIT}\n${half}\nfi`);
    const [, first, second] = (await night()).prompt.split("You are working alone");
    expect(first).not.toMatch(/# So far|No other turn/);
    expect(second).toMatch(/<your_earlier_summary>\nHalf done\..*- docs: No time\..*No other turn follows/s);
  });
});

describe.skipIf(noSandbox)("interruptions", () => {
  test.each(["SIGINT", "SIGTERM"] as const)("%s saves the work for another runner", async (signal) => {
    const { github, issue, start, night, changed, ledger } = await nights();
    issue(HALF_THEN_HANG);
    const first = start(["run"]);
    await first.until(EDITED);
    first.child.kill(signal);
    expect((await first.finished).code).toBe(0);
    expect(ledger().tasks[0].lease).toBeUndefined();
    await night(anotherRunner());
    expect(changed(github.pulls[0])).toEqual(BOTH_FILES);
  });

  test("a checkpoint in mid-turn outlives SIGKILL", async () => {
    const { github, issue, start, night, changed, ledger } = await nights();
    issue(HALF_THEN_HANG);
    const first = start(["run"], SHORT_LEASE);
    await first.until(EDITED);
    await expect
      .poll(() => github.git("show", `${ledger().tasks[0].record}:work.patch`), { timeout: 60_000, interval: 200 })
      .toContain("quantity");
    first.child.kill("SIGKILL");
    await first.finished;
    await night(anotherRunner());
    expect(changed(github.pulls[0])).toEqual(BOTH_FILES);
  });

  test("the run stops at its deadline, and the next carries on", async () => {
    const { github, issue, night, changed } = await nights();
    issue(HALF_THEN_HANG);
    expect((await night({ NIGHTLOOP_MINUTES: "0.2" })).output).toMatch(/\| EDITED.*The run reached its deadline/s);
    await night();
    expect(changed(github.pulls[0])).toEqual(BOTH_FILES);
  });

  test.each(["closed", "unlabelled"])("the agent is stopped when its issue is %s, and the run goes on", async (how) => {
    const { github, issue, start, ledger, branches } = await nights();
    const unwanted = issue(HALF_THEN_HANG);
    issue(FIX, { title: "Wanted" });
    const running = start(["run"], SHORT_LEASE);
    await running.until(EDITED);
    if (how === "closed") github.close(unwanted);
    else github.unlabel(unwanted, LABEL);
    expect((await running.finished).code).toBe(0);
    expect([github.pulls, ledger().tasks]).toMatchObject([[{ title: "Wanted" }], [{ title: "Wanted" }]]);
    expect(branches()).toHaveLength(1);
  });

  test("a writer's pause stops a running agent, and resume carries on from its work", async () => {
    const { github, issue, start, night, status, changed } = await nights();
    issue(HALF_THEN_HANG);
    const running = start(["run"], SHORT_LEASE);
    await running.until(EDITED);
    github.comment(status()?.number ?? 0, "/nightloop pause backlog");
    expect((await running.finished).stdout).toContain("was paused by maintainer");
    github.comment(status()?.number ?? 0, "/nightloop resume backlog");
    await night();
    expect(changed(github.pulls[0])).toEqual(BOTH_FILES);
  });

  test("after a usage limit nothing is asked of the provider until its reset", async () => {
    const { github, issue, night, ledger, editLedger, changed } = await nights({ agent: "claude" });
    const resetsAt = Math.floor(Date.now() / 1000) + 3600;
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": `${resetsAt}`,
    };
    const replies: Reply[] = [{ run: EDIT }, { status: 429, headers }, { run: ADD_TEST }];
    const model = await scriptedModel(() => replies.shift() ?? { say: "Done." });
    issue("");
    await night(model.env);
    expect(ledger().limitedUntil).toBe(resetsAt * 1000);
    const asked = model.requests.length + model.probes.length;
    expect((await night(model.env)).stdout).toContain("usage limit lasts until");
    expect(model.requests.length + model.probes.length).toBe(asked);
    editLedger((stored) => Object.assign(stored, { limitedUntil: Date.now() }));
    await night(model.env);
    expect(changed(github.pulls[0])).toEqual(BOTH_FILES);
  });
});

describe.skipIf(noSandbox)("limits", () => {
  /** The first reply costs more than ten cents. */
  function costly() {
    const replies: Reply[] = [{ run: EDIT, usage: { input: 100_000 } }, { run: ADD_TEST }];
    return scriptedModel(({ prompt }) => (prompt.includes("CHORE") ? undefined : replies.shift()) ?? { say: "Done." });
  }

  test("the daily budget interrupts a task, which carries on the next day", async () => {
    const { github, issue, night, plan, editLedger, changed } = await nights({
      agent: "claude",
      budget: { "daily-dollars": 0.1 },
    });
    const model = await costly();
    issue("");
    expect((await night(model.env)).stdout).toContain("Interrupted. Today's budget of $0.10 is used.");
    expect(await plan()).toMatchObject({ work: false, goals: [{ state: "budget-limited" }] });
    editLedger((stored) => Object.assign(stored, { spend: { "2020-01-01": Object.values(stored.spend)[0] } }));
    await night(model.env);
    expect(changed(github.pulls[0])).toEqual(BOTH_FILES);
  });

  test("total-dollars stops its own goal and no other, until it is raised", async () => {
    const rules = { verify: "node --test", scope: ["src", "test"], stop: "It is done.", pause: { failures: 3 } };
    const goals = (total: number) => ({
      backlog: { ...rules, issues: LABEL, budget: { "total-dollars": total } },
      chores: { ...rules, issues: "chore" },
    });
    const { github, issue, night, plan, amend, changed } = await nights({ agent: "claude", goals: goals(0.1) });
    const model = await costly();
    issue("");
    issue("", { title: "CHORE", labels: ["chore"] });
    expect((await night(model.env)).stdout).toContain("Raise budget.total-dollars");
    expect(github.pulls.map(({ title }) => title)).toEqual(["CHORE"]);
    expect((await plan()).goals).toMatchObject([{ state: "budget-limited" }, { state: "active" }]);
    amend({ goals: goals(20) });
    await night(model.env);
    expect(changed(github.pulls[1])).toEqual(BOTH_FILES);
  });

  test("outside the window only what a person asks for is done", async () => {
    const { github, issue, night, amend, commits } = await nights();
    issue(FIX);
    await night();
    const hour = (new Date().getUTCHours() + 12) % 24;
    amend({ window: { hours: `${hour}:00-${hour}:30` } });
    issue(FIX);
    github.comment(github.pulls[0], `/nightloop revise${fenced("echo // note >> src/cart.js")}`);
    expect((await night()).stdout).toContain("It is outside the window");
    expect(github.pulls.map((pull) => commits(pull).length)).toEqual([2]);
  });
});
