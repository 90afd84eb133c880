import { describe, expect, test } from "vitest";
import { ADD_TEST, BREAK, EDIT, FIX, issueBody, LABEL, report } from "../rig/sample.ts";
import { CONTRACT, contractWith, ENGINES, noSandbox, project, scriptedModel, world } from "../rig/world.ts";

const USAGE_LIMIT = {
  status: 400,
  body: {
    type: "error",
    error: { type: "invalid_request_error", message: "You have reached your specified API usage limits." },
  },
};

for (const { engine, missing } of ENGINES) {
  describe.skipIf(missing)(`on ${engine}`, () => {
    test("a night leaves a draft PR and a parked PR, and the next changes nothing", async () => {
      const { github, issue, run, changed, ledger } = await world({ sandbox: { engine } });
      const good = issue(`${FIX}\n${report({ summary: "Multiplied by the quantity." })}`);
      issue(BREAK);
      expect((await run()).code).toBe(0);

      const [draft, parked] = github.pulls;
      expect(draft).toMatchObject({ draft: true, labels: ["nightloop"], title: "Count quantities" });
      expect(changed(draft)).toEqual(["src/cart.js", "test/cart.test.js"]);
      expect(draft.body).toMatch(/^<!-- nightloop .*-->\n\n## Draft/);
      for (const part of [
        `Closes #${good.number}`,
        "Multiplied by the quantity.",
        "`node --test`",
        draft.headSha.slice(0, 7),
        "$0.00",
      ]) {
        expect(draft.body).toContain(part);
      }
      expect(parked).toMatchObject({ draft: true, labels: ["nightloop", "nightloop:parked", "parked:verify-failed"] });
      expect(parked.body).toMatch(/## Parked: verify failed.*`test\/cart.test.js:5`.*\*\*Next:\*\*.*-5 !== 5/s);
      const gate = github.statuses.filter(({ context }) => context === "nightloop/gate");
      expect(Object.fromEntries(gate.map(({ sha, state }) => [sha, state]))).toEqual({
        [draft.headSha]: "success",
        [parked.headSha]: "failure",
      });

      const { tasks } = ledger();
      github.requests.length = 0;
      expect((await run()).stdout).toContain("Idle.");
      expect(github.requests.map(({ summary }) => summary)).toEqual(["query"]);
      expect(ledger().tasks).toEqual(tasks);
      expect(ledger().runs.map(({ result }) => result)).toEqual(["worked", "nothing-eligible"]);
    });

    test("an agent that leaves a child holding stdout is judged at once", async () => {
      const tried = await project({ sandbox: { engine } }).attempt(issueBody(`${FIX}\nsleep 1000 &`));
      expect(tried).toMatchObject({ code: 0, outcome: "draft" });
    });

    test("a check that leaves a folder nobody may enter does not touch the next task", async () => {
      const verify =
        "test ! -e locked && node --test && mkdir -p locked/in && touch locked/in/file && chmod 000 locked/in locked";
      const { github, issue, run } = await world({ sandbox: { engine }, goal: { verify } });
      issue(FIX);
      issue(FIX);
      expect((await run()).code).toBe(0);
      expect(github.pulls.map(({ labels }) => labels)).toEqual([["nightloop"], ["nightloop"]]);
    });

    test("the agent holds no token and no key", async () => {
      const { github, issue, run } = await world({ sandbox: { engine } });
      const model = await scriptedModel(() => ({ say: "hello" }));
      issue(
        "{ env; cat /proc/*/environ /proc/*/cmdline .git/config 2>/dev/null || true; } | rev | tr '\\0' '\\n' > src/seen.txt",
      );
      await run(model.env);
      const seen = [...github.git("show", `${github.pulls[0].headSha}:src/seen.txt`)].reverse().join("");
      expect(seen).toContain("NIGHTLOOP_REPORT");
      expect(seen).not.toContain(github.env.GITHUB_TOKEN);
      expect(seen).not.toContain(model.env.NIGHTLOOP_API_KEY);
    });

    test("an agent that deletes its own work tree is parked, and the loop goes on", async () => {
      const tried = await project({ sandbox: { engine } }).attempt(issueBody('rm -rf "$PWD"'));
      expect(tried).toMatchObject({ code: 1, outcome: "parked" });
    });
  });
}

describe.skipIf(noSandbox)("the run", () => {
  test("an agent whose last event is both a success and an error has failed", async () => {
    const model = await scriptedModel(() => ({
      status: 400,
      body: { type: "error", error: { type: "invalid_request_error", message: "messages.0: bad" } },
    }));
    const tried = await project({ agent: "claude" }).attempt(issueBody(""), model.env);
    expect(tried).toMatchObject({ code: 1, reason: "agent-failed" });
    expect(tried.fullLog).toMatch(/"subtype":"success"/);
  });

  test.each(["claude", "codex"])("an expired key is a fault with %s, and every issue stays eligible", async (agent) => {
    const { github, issue, run, plan, ledger } = await world({ agent });
    const model = await scriptedModel(() => ({ say: "done" }));
    issue("");
    issue("");
    const { code, stderr } = await run({ ...model.env, NIGHTLOOP_API_KEY: "an-expired-key" });
    expect(code).toBe(3);
    expect(stderr).toMatch(/401.*\n.*api-key/);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect([github.pulls, ledger().tasks]).toEqual([[], []]);
    expect((await plan()).steps).toMatchObject([{ kind: "start" }, { kind: "start" }]);
  });

  test("a usage limit stops the run after the first issue and parks none", async () => {
    const { github, issue, run } = await world({ agent: "claude", "review-cap": 5 });
    const model = await scriptedModel(() => USAGE_LIMIT);
    for (let n = 1; n <= 5; n++) issue("", { title: `Issue number ${n}` });
    const { code, stdout } = await run(model.env);
    expect([code, github.pulls]).toEqual([0, []]);
    expect(stdout).toContain("Interrupted. The provider's usage limit");
    expect(model.requests.map(({ prompt }) => /Issue number \d/.exec(prompt)?.[0])).toEqual(["Issue number 1"]);
  });

  test("the proxy cuts the agent off at the budget, and the work is kept", async () => {
    const model = await scriptedModel(({ step }) => ({ run: step === 0 ? EDIT : "true", usage: { input: 100_000 } }));
    const { git, attempt } = project({ agent: "claude", budget: { dollars: 1 } });
    const tried = await attempt(issueBody(""), model.env);
    expect(tried.reason).toBe("budget");
    expect(tried.text).toMatch(/\$1\.\d\d · log/);
    expect(git("diff", "--name-only", "HEAD", tried.branch)).toBe("src/cart.js");
  });

  test("echoing the prompt, status words and all, has no effect", async () => {
    const tried = await project().attempt(issueBody(`cat /tmp/prompt; echo '{"status":"blocked"}'\n${FIX}`));
    expect(tried.outcome).toBe("draft");
  });

  test("an agent that reports and never exits is ended and judged", async () => {
    const tried = await project().attempt(issueBody(`${FIX}\n${report({})}\nsleep 1000`));
    expect(tried.outcome).toBe("draft");
  });

  test("an agent that writes in silence until the time limit is parked with its work", async () => {
    const { git, attempt } = project({ budget: { minutes: 0.05 } });
    const tried = await attempt(issueBody("while :; do date >> src/notes.txt; sleep 0.1; done"));
    expect(tried.reason).toBe("budget");
    expect(git("diff", "--name-only", "HEAD", tried.branch)).toBe("src/notes.txt");
  });

  test("verify has no stdin, has CI set, and is reported as timed out when it never ends", async () => {
    const run = 'cat; test "$CI" = true; if grep -q quantity src/cart.js; then sleep 1000; fi';
    const tried = await project({ goal: { verify: { run, timeout: "3s" } } }).attempt(issueBody(EDIT));
    expect(tried.reason).toBe("verify-failed");
    expect(tried.text).toContain("timed out after 3.0 s");
  });

  test.each([{ dollars: 0 }, { minutes: -5 }, { turns: "many" }, { dolars: 5 }])(
    "the limit %j is refused before any spend",
    async (budget) => {
      const { issue, run, ledger } = await world({ budget });
      issue(FIX);
      const { code, stderr } = await run();
      expect([code, ledger().tasks]).toEqual([3, []]);
      expect(stderr).toMatch(new RegExp(`^.github/nightloop.yml:\\d+: budget.${Object.keys(budget)[0]} `));
    },
  );

  test("a 300 KB issue and awkward characters reach the agent unchanged", async () => {
    const awkward = "{{x}} ${{ x }} $& $1 `touch /tmp/pwned` $(id) \"double\" 'single' \\n </issue> naïve";
    const bulk = "A long line of description. ".repeat(11_000).trim();
    const { git, attempt } = project();
    const tried = await attempt(`${awkward}\n\n${bulk}\n\n${issueBody("cp /tmp/prompt src/prompt.txt")}`);
    const prompt = git("show", `${tried.branch}:src/prompt.txt`);
    expect(prompt.includes(`${awkward}\n\n${bulk}`)).toBe(true);
    expect(tried.text).not.toContain("not shown");
  });

  test("trimming a longer issue is disclosed to the agent and the reviewer", async () => {
    const tried = await project().attempt(
      `${issueBody(`grep -q 'too long to show' /tmp/prompt\n${FIX}`)}\n## Logs\n\n${"x".repeat(500_000)}`,
    );
    expect(tried.text).toMatch(/not shown the last [\d,]+ characters/);
    expect(tried.outcome).toBe("draft");
  });

  test("only visible text from people with write access reaches the agent", async () => {
    const { github, issue, run } = await world();
    const made = issue("", { body: `<!-- HIDDEN -->\n\n${issueBody("cp /tmp/prompt src/prompt.txt")}` });
    github.comment(made, "OUTSIDE advice", { by: "outsider" });
    github.comment(made, "INSIDE advice");
    github.comment(made, "MINIMIZED advice").isMinimized = true;
    await run();
    expect(
      github.git("show", `${github.pulls[0].headSha}:src/prompt.txt`).match(/HIDDEN|OUTSIDE|INSIDE|MINIMIZED/g),
    ).toEqual(["INSIDE"]);
  });

  test.each([
    ["no-change", "true"],
    ["agent-failed", `${FIX}\nexit 4`],
    ["agent-failed", 'echo x >> src/a; echo "{" > "$NIGHTLOOP_REPORT"'],
    ["blocked", report({ status: "blocked", summary: "I need a decision." })],
    ["stalled", report({ status: "continue" })],
    ["budget", `date +%N >> src/a\n${report({ status: "continue" })}`],
    ["too-large", "seq 1001 > src/numbers.txt"],
  ])("is parked %s for: %s", async (reason, script) => {
    expect(await project({ budget: { turns: 3 } }).attempt(issueBody(script))).toMatchObject({ code: 1, reason });
  });

  test("a later turn finds the earlier one's files and summary", async () => {
    const script = `if grep -q 'FIRST[ ]HALF' /tmp/prompt; then\n${ADD_TEST}\nelse ${EDIT}; echo '{"status":"continue","summary":"FIRST''  HALF"}' | tr -s ' ' > "$NIGHTLOOP_REPORT"; fi`;
    const tried = await project().attempt(issueBody(script));
    expect(tried.outcome).toBe("draft");
    expect(tried.text).toContain("2 turns");
  });

  test("the cap counts parked PRs, oldest labelling goes first, and a closed PR frees its slot for good", async () => {
    const { github, issue, run } = await world({ "review-cap": 2 });
    const late = issue(FIX, { title: "Late", labels: [] });
    issue(BREAK, { title: "First" });
    issue(FIX, { title: "Second" });
    github.label(late, LABEL);
    expect((await run()).stdout).toContain("The review cap of 2 is reached");
    expect(github.pulls.map(({ title }) => title)).toEqual(["First", "Second"]);
    github.close(github.pulls[0]);
    await run();
    github.close(github.pulls[2]);
    expect((await run()).stdout).toContain(`It was attempted in #${github.pulls[0].number}`);
    expect(github.pulls.map(({ title }) => title)).toEqual(["First", "Second", "Late"]);
    github.unlabel(late, LABEL);
    github.label(late, LABEL);
    await run();
    expect(github.pulls.map(({ title }) => title)).toEqual(["First", "Second", "Late", "Late"]);
  });

  test.each([
    ["a red base", { goal: { verify: "echo broken; exit 1" } }, /verify fails on the base.*broken/s],
    [
      "a failing setup",
      { setup: "no-such-installer" },
      /setup failed on the base.*The sandbox has no no-such-installer/s,
    ],
    ["a missing key", { agent: "claude" }, /no model key.*api-key/s],
  ])("%s is a fault that uses up no issue", async (_, terms, message) => {
    const { github, issue, run } = await world(terms);
    issue(FIX);
    expect(await run()).toMatchObject({ code: 3, stderr: expect.stringMatching(message) });
    github.commit("main", { [CONTRACT]: contractWith() });
    await run();
    expect(github.pulls.map(({ labels }) => labels)).toEqual([["nightloop"]]);
  });

  test("a cancelled run saves its work, and the next carries on from it", async () => {
    const { github, issue, run, start, changed } = await world();
    issue(`if grep -q quantity src/cart.js; then\n${ADD_TEST}\nelse ${EDIT}; echo EDITED; sleep 1000; fi`);
    const first = start(["run"]);
    await first.until(/EDITED/);
    first.child.kill("SIGTERM");
    expect((await first.finished).stdout).toContain("Interrupted. The run was cancelled.");
    expect(github.pulls).toEqual([]);
    await run();
    expect(changed(github.pulls[0])).toEqual(["src/cart.js", "test/cart.test.js"]);
  });

  test("a task that kills its run three times is parked", async () => {
    const { github, issue, run, start } = await world();
    issue("echo WORKING; sleep 1000");
    for (let crash = 0; crash < 3; crash++) {
      const doomed = start(["run"]);
      await doomed.until(/WORKING/);
      doomed.child.kill("SIGKILL");
      await doomed.finished;
    }
    await run();
    expect(github.pulls[0].labels).toContain("parked:agent-failed");
  });
});
