import { execFileSync, spawnSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { chmodSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { age, amend, CHECK, calls, monitor, type Night, step } from "../health/night.ts";
import { DAY, HOUR, store } from "../health/report-ledgers.ts";
import { type Env, writeFiles } from "../rig/product.ts";
import { CRITERIA, FIX, LABEL } from "../rig/sample.ts";
import { CONTRACT, contractWith, folder, noSandbox, scriptedModel, world } from "../rig/world.ts";

const steps = ({ ledger }: Night) => ledger().faults.map(({ step }) => step);

describe("the heartbeat", () => {
  test.skipIf(noSandbox)("idle and working runs ping start, then success with a reason", async () => {
    const { issue, run } = await world({ "review-cap": 1, acceptance: false });
    const { pings, env } = await monitor();
    await run(env);
    issue(FIX);
    issue(FIX);
    await run(env);
    expect(pings).toMatchObject([
      { signal: "start" },
      { signal: "success", run: pings[0].run, reason: expect.stringMatching(/^Nothing is eligible/) },
      { signal: "start" },
      { signal: "success", run: pings[2].run, reason: expect.stringMatching(/review cap of 1/) },
    ]);
    expect(new Set(pings.map(({ run }) => run)).size).toBe(2);
  });

  test.each<[Env, RegExp]>([
    [{ NIGHTLOOP_MINUTES: "5h" }, /input minutes .* is "5h"/],
    [{ GITHUB_TOKEN: "" }, /no GitHub token/],
    [{ NIGHTLOOP_SETUP_SECRETS: "a-bare-secret" }, /no NAME=value on line 1/],
  ])("the bad input %j pings fail from the action and from the CLI", async (bad, message) => {
    const night = await world();
    const { pings, signals, env } = await monitor();
    expect(await step(night, { ...env, ...bad })).toMatchObject({ code: 1, errors: [expect.stringMatching(message)] });
    expect(await night.run({ ...env, ...bad })).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(pings[1].reason).toMatch(message);
    expect(signals()).toEqual(["start", "fail", "start", "fail"]);
  });

  test("a wrong mode and a plan that fails ping fail, since no run follows; a sound plan is no run", async () => {
    const night = await world();
    const { signals, env } = await monitor();
    expect([(await step(night, { ...env, NIGHTLOOP_MODE: "plan" })).code, signals()]).toEqual([0, []]);
    for (const bad of [{ NIGHTLOOP_MODE: "rnu" }, { NIGHTLOOP_MODE: "plan", GITHUB_TOKEN: "revoked" }])
      expect([(await step(night, { ...env, ...bad })).code, signals()]).toEqual([1, ["start", "fail"]]);
  });

  test.each([
    ["the first API call", "query"],
    ["the first fetch", "fetch"],
    ["the run's record", "push"],
    ["the status issue", "POST /issues"],
  ])("a refusal of %s pings fail and never success", async (_, call) => {
    const { github, run } = await world();
    const { signals, env } = await monitor();
    github.intercept(call, { reply: { status: 403, body: { message: "Forbidden" } } }, { times: 9 });
    expect([(await run(env)).code, signals()]).toEqual([3, ["start", "fail"]]);
  });

  test("a fault is recorded while the API is refusing and git is not", async () => {
    const night = await world();
    await night.run();
    night.github.intercept("query", { reply: { status: 403, body: { message: "Forbidden" } } }, { times: 9 });
    await night.run();
    expect(steps(night)).toEqual(["run"]);
  });

  test.skipIf(noSandbox)("a monitor that is down, wrong or hanging costs a warning and no work", async () => {
    const trickle = (response: ServerResponse) => {
      const timer = setInterval(() => response.write("."), 200);
      response.on("close", () => clearInterval(timer));
    };
    const answers: [(response: ServerResponse) => unknown, RegExp][] = [
      [(response) => response.destroy(), /could not be reached/],
      [(response) => response.writeHead(500).end(), /answered 500/],
      [(response) => response.end("OK (not found)"), /answered OK \(not found\)/],
      [() => {}, /no answer came/],
      [trickle, /no answer came/],
    ];
    await Promise.all(
      answers.map(async ([answer, warning]) => {
        const { github, issue, run } = await world({ acceptance: false });
        const hasWork = answer === trickle;
        if (hasWork) issue(FIX);
        const { code, output } = await run((await monitor(answer)).env);
        expect([code, github.pulls.length]).toEqual([0, Number(hasWork)]);
        expect(output).toMatch(warning);
        expect(output).not.toContain(CHECK);
      }),
    );
  });
});

describe("an idle run", () => {
  test("makes at most three requests, starts no container, and proves the key once a day", async () => {
    const night = await world({ agent: "claude" });
    const { github, issue, run } = night;
    const model = await scriptedModel(() => ({ say: "" }));
    for (let n = 0; n < 20; n++) issue(FIX, { assignees: ["maintainer"] });
    issue("", { body: `Blocked by #1\n\n${CRITERIA}` });
    const bin = folder();
    for (const name of ["docker", "bwrap", "npm"]) {
      writeFiles(bin, { [name]: `#!/bin/sh\ntouch ${bin}/tripped\n` });
      chmodSync(join(bin, name), 0o755);
    }
    const env = { ...model.env, PATH: `${bin}:${process.env.PATH}` };
    await run(env);
    calls(github);
    age(night, 23 * HOUR);
    expect((await run(env)).code).toBe(0);
    expect([calls(github), model.probes.length]).toEqual([["query", "query"], 1]);
    age(night, 2 * HOUR);
    await run(env);
    expect(calls(github).length).toBeLessThanOrEqual(3);
    expect([model.probes.length, model.requests.length, existsSync(join(bin, "tripped"))]).toEqual([2, 0, false]);
  });

  test("a key's fault stands through an outage, and goes when the key works or is no longer needed", async () => {
    const night = await world({ agent: "claude" });
    const model = await scriptedModel(() => ({ say: "" }));
    const down = await monitor((response) => response.writeHead(503).end());
    const expired = { ...model.env, NIGHTLOOP_API_KEY: "an-expired-key" };
    await night.run(expired);
    const [fault] = night.ledger().faults;
    const outage = await night.run({ ...expired, NIGHTLOOP_BASE_URL: down.env.NIGHTLOOP_HEARTBEAT_URL });
    expect(outage).toMatchObject({ code: 3, stdout: expect.stringContaining("key could not be checked") });
    expect(night.ledger().faults).toEqual([fault]);
    expect([(await night.run(model.env)).code, steps(night)]).toEqual([0, []]);

    amend(night, { faults: [fault] });
    night.github.commit("main", { [CONTRACT]: contractWith() });
    expect([(await night.run()).code, steps(night)]).toEqual([0, []]);
  });
});

describe.skipIf(noSandbox)("health comes from the ledger", () => {
  test("a task's fault stands through another worker's success, until that task's own step succeeds", async () => {
    const night = await world({ acceptance: false });
    const { github, issue, run, start } = night;
    const { signals, env } = await monitor();
    issue(FIX, { title: "Unlucky" });
    const refusal = { reply: { status: 403, body: { message: "Forbidden" } } };
    github.intercept(({ summary, body }) => summary === "POST /pulls" && body.draft, refusal);
    expect((await run()).code).toBe(3);
    const standing = steps(night);
    expect(standing).toEqual([night.ledger().tasks[0].id]);

    // One worker takes the task up again, and is held just short of publishing while another does a whole task.
    const gate = new EventEmitter();
    github.intercept("POST /pulls", { before: () => gate.emit("reached") && once(gate, "open") });
    const slow = start(["run"], env);
    await once(gate, "reached");
    issue(FIX, { title: "Lucky" });
    expect([(await run(env)).code, github.pulls.map(({ title }) => title)]).toEqual([3, ["Lucky"]]);
    expect([steps(night), signals()]).toEqual([standing, ["start", "start", "fail"]]);
    expect(night.status()?.body).toContain("The loop is broken");

    gate.emit("open");
    expect([(await slow.finished).code, steps(night), signals()]).toEqual([0, [], ["success"]]);
    expect(night.status()?.body).not.toContain("broken");
  });

  test("a fault whose task is gone stands until a preflight passes", async () => {
    const night = await world({ setup: "exit 1" });
    await night.run();
    amend(night, { preflightAt: Date.now() });
    const made = night.issue(FIX);
    await night.run();
    night.github.unlabel(made, LABEL);
    expect(await night.run()).toMatchObject({ code: 3, stderr: expect.stringContaining("setup failed") });
    night.github.commit("main", { [CONTRACT]: contractWith() });
    expect([(await night.run()).code, steps(night)]).toEqual([0, []]);
  });

  test("a provider that holds work for a day is a fault, until it serves some", async () => {
    let served = 0;
    const limited = { status: 429, headers: { "retry-after": String((3 * DAY) / 1000) } };
    const model = await scriptedModel(() => (served-- > 0 ? { say: "Hello" } : limited));
    const ask = `node -e 'fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", body: JSON.stringify({ model: "claude-sonnet-4-5", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] }) }).then((reply) => reply.text())'`;
    const night = await world({ acceptance: false });
    night.issue(`${ask}\n${ask}\nexit 1`);
    expect(await night.run(model.env)).toMatchObject({ code: 0, stdout: expect.stringContaining("usage limit") });
    expect(night.status()?.body).toContain("provider has been holding work up since");
    age(night, 25 * HOUR);
    expect(await night.run(model.env)).toMatchObject({ code: 3, stderr: expect.stringContaining("for over a day") });

    // A subscription that is used up every night is working as it should.
    age(night, 2 * DAY);
    served = 1;
    expect([(await night.run(model.env)).code, steps(night)]).toEqual([0, []]);
    expect(night.github.pulls).toEqual([]);
  });

  test("old runs are rolled up, and a task's ref goes 90 days after its PR closes", async () => {
    const night = await world({ acceptance: false });
    const { github, issue, run, ledger } = night;
    const refs = () => github.git("for-each-ref", "--format=%(refname)", "refs/nightloop/tasks").split("\n");
    issue(FIX);
    issue(FIX);
    await run();
    github.close(github.pulls[0]);
    await run();
    const [closed, open] = ledger().tasks;
    age(night, 89 * DAY);
    await run();
    expect([refs().length, ledger().runs.length]).toEqual([2, 1]);
    expect(Object.values(ledger().olderRuns).flatMap(Object.keys).sort()).toEqual(["nothing-eligible", "worked"]);

    age(night, 2 * DAY);
    amend(night, { litter: ["never-had-a-ref"] });
    expect((await run()).stdout).toContain(`It was attempted in #${closed.pull}`);
    expect([refs(), ledger().litter]).toEqual([[`refs/nightloop/tasks/${open.id}`], []]);
  });
});

function mountSmallDisk(size: string) {
  const path = folder();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${size}`, "tmpfs", path]).status !== 0) return undefined;
  onTestFinished(() => void execFileSync("umount", ["-l", path]));
  return path;
}

describe("each way of dying is loud within one run", () => {
  /** After a sound run, the harm is done; the next run must say so once, everywhere that it still can. */
  async function dies(night: Night, harm: () => Env | undefined, message: RegExp, sound: Env = {}) {
    const { pings, env } = await monitor();
    expect((await step(night, sound)).code).toBe(0);
    const { code, errors, output, summary } = await step(night, { ...sound, ...env, ...harm() });
    expect([code, errors], output).toEqual([1, [expect.stringMatching(message)]]);
    expect(output).not.toMatch(/\bat .*:\d+:\d+|unexpected error/);
    expect(pings).toMatchObject([{ signal: "start" }, { signal: "fail", reason: errors[0] }]);
    expect(night.github.pulls).toEqual([]);
    return {
      summary,
      isOnStatusIssue: message.test(/```text\n(.*?)\n```/s.exec(night.status()?.body ?? "")?.[1] ?? ""),
    };
  }
  const EVERYWHERE = { summary: expect.stringContaining("nightloop: fault"), isOnStatusIssue: true };

  test("the key expires", async () => {
    const night = await world({ agent: "claude" });
    const model = await scriptedModel(() => ({ say: "" }));
    const harm = () => age(night, DAY) ?? { NIGHTLOOP_API_KEY: "an-expired-key" };
    expect(await dies(night, harm, /^The model provider answered 401.*\n.*api-key.$/, model.env)).toEqual(EVERYWHERE);
  });

  test("the token is revoked", async () => {
    const night = await world();
    const harm = () => void Object.assign(night.github.settings, { token: "another" });
    await dies(night, harm, /^GitHub did not accept the token.\n.*github-token.*$/);
  });

  test("the contract is broken, and a status issue that was closed reopens", async () => {
    const night = await world();
    const harm = () => {
      night.github.close(night.github.issues[0]);
      return void night.github.commit("main", { [CONTRACT]: `${contractWith()}reveiw-cap: 2\n` });
    };
    expect(await dies(night, harm, /^.github\/nightloop.yml:\d+: reveiw-cap.*review-cap/s)).toEqual(EVERYWHERE);
    expect(night.status()?.state).toBe("open");
  });

  test("the sandbox is missing", async () => {
    const night = await world({ sandbox: { engine: undefined } });
    const bin = folder();
    symlinkSync(execFileSync("which", ["git"], { encoding: "utf8" }).trim(), join(bin, "git"));
    const harm = () => night.issue(FIX) && { PATH: bin };
    expect(await dies(night, harm, /^There is no sandbox.*\n.*install bubblewrap.*$/)).toEqual(EVERYWHERE);
  });

  test("the ledger is corrupt, and deleting it mends the loop", async () => {
    const night = await world();
    const harm = () => void store(night.github, "{ not json");
    expect(await dies(night, harm, /^The ledger .* cannot be read.*\n.*git push origin :refs.*$/)).toEqual(EVERYWHERE);
    night.github.git("update-ref", "-d", "refs/nightloop/ledger");
    expect((await night.run()).code).toBe(0);
    expect(night.github.issues).toMatchObject([{ body: expect.not.stringContaining("broken") }]);
  });

  test("the disk is full from the start, under the step summary too", async ({ skip }) => {
    const disk = mountSmallDisk("64k") ?? skip("Mounting a tmpfs needs root.");
    writeFileSync(join(disk, "summary"), "");
    writeFileSync(join(disk, "filler"), Buffer.alloc(65_536));
    const harm = () => ({ NIGHTLOOP_CACHE: disk, GITHUB_STEP_SUMMARY: join(disk, "summary") });
    await dies(await world(), harm, /^The disk is full.*\nFree some space.*$/);
  });

  test.skipIf(noSandbox).for([
    ["setup", { setup: "head -c 50000000 /dev/zero > big" }, FIX],
    ["the agent's turn", {}, `${FIX}\nhead -c 50000000 /dev/zero > ~/big`],
  ] as const)("the disk fills during %s", async ([, terms, script], { skip }) => {
    const disk = mountSmallDisk("24m") ?? skip("Mounting a tmpfs needs root.");
    const night = await world(terms);
    const harm = () => night.issue(script) && { NIGHTLOOP_CACHE: disk };
    await dies(night, harm, /disk is full.*Free some space/s);
  });
});
