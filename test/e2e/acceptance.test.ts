import { describe, expect, test, vi } from "vitest";
import { Notes } from "../../src/task/record.ts";
import type { GitHub } from "../rig/github/index.ts";
import { EDIT, FIX, issueBody, report, SAMPLE } from "../rig/sample.ts";
import { criteriaOf, writeChecks } from "../rig/shop.ts";
import { CONTRACT, contractWith, noSandbox, project, scriptedModel, world } from "../rig/world.ts";

const COUNTS = `node --input-type=module -e 'import { total } from "./src/cart.js"; import assert from "node:assert";
assert.equal(total([{ price: 2, quantity: 3 }]), 6)'`;
const CHECK = writeChecks({ "1.sh": COUNTS });
const WRITING = "Writing the acceptance checks";
const MARK_READY = "mutation markPullRequestReadyForReview";
const GREEN = { "nightloop/gate": "success", "nightloop/acceptance": "success" };
const NUMBERS = [1, 2, 3, 4, 5, 6];
const SIX = criteriaOf(...NUMBERS.map((n) => `Thing ${n} holds`));

const isVerifier = (prompt: string) => prompt.includes("independent verifier");

function statusesOn(github: GitHub, sha: string) {
  const own = github.statuses.filter((status) => status.sha === sha);
  return Object.fromEntries(own.map(({ context, state }) => [context, state]));
}

describe.skipIf(noSandbox)("the verifier", () => {
  test("is the real Claude Code on its own model, and never sees the first agent's account", async () => {
    const steps = {
      agent: [FIX, `echo TRUST-ME > ~/notes; git commit -qam TRUST-ME; ${report({ summary: "TRUST-ME" })}`],
      verifier: [
        "git log --all; grep -rsl 'TRUST[-]ME' ~ . /tmp /nightloop/in /nightloop/out; echo searched",
        `${CHECK}\nnightloop-check 1`,
      ],
    };
    const model = await scriptedModel(({ prompt, step }) => {
      const run = steps[isVerifier(prompt) ? "verifier" : "agent"][step];
      return run ? { run } : { say: "Finished." };
    });
    const tried = await project({
      agent: { name: "claude", model: "claude-sonnet-4-5" },
      acceptance: { agent: { name: "claude", model: "claude-haiku-4-5" } },
    }).attempt(issueBody(""), model.env);
    expect(tried.outcome, tried.output).toBe("ready");
    expect(tried.text).toContain("TRUST-ME");

    const asked = model.requests.filter(({ prompt }) => isVerifier(prompt));
    expect(new Set(asked.map(({ body }) => body.model))).toEqual(new Set(["claude-haiku-4-5"]));
    expect(JSON.stringify(asked)).not.toContain("TRUST-ME");
    expect(asked.at(-1)?.results).toEqual([
      expect.stringMatching(/^commit [^/]*searched/),
      expect.stringContaining("PASS"),
    ]);
  });

  test("is cut off at its own budget, and what it wrote by then is run", async () => {
    const model = await scriptedModel(() => ({ run: CHECK, usage: { input: 150_000 } }));
    const tried = await project({ acceptance: { agent: "claude", dollars: 0.1 } }).attempt(
      issueBody(FIX, { criteria: criteriaOf("It counts", "It rounds") }),
      model.env,
    );
    expect([tried.outcome, model.requests.length]).toEqual(["draft", 1]);
    expect(tried.text).toMatch(/It counts \| fail \| ✅ pass.*It rounds .*used up `acceptance.dollars`/s);
    expect(tried.text).not.toContain("$0.00");
  });

  test("cannot mend the change, and its word passes nothing", async () => {
    const checks = `${CHECK}\nnightloop-check 1 || true\n${EDIT}\ngit commit -qam Mend\nnightloop-check 1\n${report({ summary: "All pass." })}`;
    const { attempt, git } = project();
    const tried = await attempt(issueBody("echo 'export const a = 1;' >> src/cart.js", { checks }));
    expect(tried.stderr).toMatch(/\| FAIL \(exit 1\).*\| PASS/s);
    expect(tried.reason).toBe("criteria-failed");
    expect(tried.text).toContain("| ❌ fail: 2 == 6 |");
    expect(git("show", `${tried.branch}:src/cart.js`)).not.toContain("quantity");
  });

  test("leaves to a person what it flags, leaves empty or deletes", async () => {
    const flag = report({ flagged: [{ item: "2", reason: "A matter of taste." }] });
    const checks = `${CHECK}\n${writeChecks({ "3.sh": "#!/bin/bash", "4.sh": "false" })}\nsleep 3; rm "$NIGHTLOOP_CHECKS/4.sh"\n${flag}`;
    const criteria = criteriaOf("It counts", "It is pretty", "It is small", "It is quick");
    const tried = await project().attempt(issueBody(FIX, { criteria, checks }));
    expect(tried.outcome).toBe("draft");
    expect(tried.text).toContain("1 of 4 criteria pass");
    expect(tried.text.match(/(?<=For you to check\.\*\* ).*(?= \|)/g)).toEqual([
      "A matter of taste.",
      "The verifier wrote no script.",
      "The verifier wrote no script.",
    ]);
  });

  test("that runs out of time goes on while each pass adds a script", async () => {
    const checks = `for n in 1 2; do test -e "$NIGHTLOOP_CHECKS/$n.sh" || { echo true > "$NIGHTLOOP_CHECKS/$n.sh"; break; }; done; sleep 1000`;
    const criteria = criteriaOf("One", "Two", "Three");
    const tried = await project({ acceptance: { minutes: 0.07 } }).attempt(issueBody(FIX, { criteria, checks }));
    expect(tried.stderr.split(WRITING)).toHaveLength(4);
    expect(tried.outcome).toBe("draft");
    expect(tried.text).toMatch(/2 of 3 criteria pass.*Three .*used up `acceptance.minutes`/s);
  });

  test("gives only weak proof by a script that cannot load on the base", async () => {
    const checks = writeChecks({ "1.sh": "node src/tax.js" });
    const tried = await project().attempt(issueBody("echo 'console.log(20);' > src/tax.js", { checks }));
    expect(tried.text).toContain("**Weak proof:** the check of criterion 1");
  });
});

describe.skipIf(noSandbox)("an issue without criteria", () => {
  const body = issueBody(FIX, { criteria: "", checks: CHECK });

  test.each([{}, { acceptance: false }])("is never ready, with %j", async (terms) => {
    const tried = await project(terms).attempt(body);
    expect(tried.outcome).toBe("draft");
    expect(tried.text).toContain("The issue has no acceptance criteria");
  });

  test("is itself the one criterion where they are optional", async () => {
    const tried = await project({ goal: { criteria: "optional" } }).attempt(body);
    expect(tried.outcome).toBe("ready");
    expect(tried.text).toContain("| 1 | The issue as a whole: The total is wrong. | fail | ✅ pass |");
  });
});

describe.skipIf(noSandbox)("leaving draft", () => {
  test("a push voids the evidence and replays the scripts with no model, and recheck has them rewritten", async () => {
    const { github, issue, run } = await world({ acceptance: { agent: "claude" } });
    let script = COUNTS;
    const model = await scriptedModel(({ step }) =>
      step ? { say: "Done." } : { run: writeChecks({ "1.sh": script }) },
    );
    issue(FIX);
    await run(model.env);
    const [pull] = github.pulls;
    const first = pull.headSha;
    expect([pull.draft, statusesOn(github, first)]).toEqual([false, GREEN]);

    model.requests.length = 0;
    const second = github.commit(pull.head, { "README.md": "# shop!\n" });
    let meanwhile = {};
    github.intercept(/POST .*statuses/, { before: () => (meanwhile = { draft: pull.draft, body: pull.body }) });
    await run(model.env);
    expect(meanwhile).toEqual({ draft: true, body: expect.stringMatching(/being checked.*\| not run yet \|/s) });
    expect([pull.draft, statusesOn(github, second), model.requests]).toEqual([false, GREEN, []]);
    expect(pull.body).toContain(`This change \`${second.slice(0, 7)}\``);
    expect(pull.body).not.toContain(first.slice(0, 7));

    script = "echo Stricter now; false";
    github.comment(pull, "/nightloop recheck");
    await run(model.env);
    expect([pull.draft, pull.headSha, pull.labels.at(-1)]).toEqual([true, second, "parked:criteria-failed"]);
    expect(pull.body).toContain("❌ fail: Stricter now");
    expect(statusesOn(github, second)["nightloop/acceptance"]).toBe("failure");
  });

  const isLastStatus = ({ body }: { body?: Record<string, unknown> }) =>
    body?.context === "nightloop/acceptance" && body.state === "success";

  test.each([
    ["just before", isLastStatus, 0],
    ["while", MARK_READY, 1],
  ])("a push %s it is marked ready leaves it in draft, and is judged", async (_, when, marks) => {
    const { github, issue, run } = await world();
    issue("", { body: issueBody(FIX, { checks: CHECK }) });
    const undo = { "src/cart.js": SAMPLE["src/cart.js"], "test/cart.test.js": `${SAMPLE["test/cart.test.js"]}\n` };
    let isDraftWhenJudged: boolean | undefined;
    github.intercept(when, {
      before: () => {
        github.commit(github.pulls[0].head, undo);
        github.intercept("push", { before: () => (isDraftWhenJudged = github.pulls[0].draft) });
      },
    });
    await run();
    const [pull] = github.pulls;
    expect(github.requests.filter(({ summary }) => summary === MARK_READY)).toHaveLength(marks);
    expect([isDraftWhenJudged, pull.draft, pull.labels.at(-1)]).toEqual([true, true, "parked:criteria-failed"]);
    expect(statusesOn(github, pull.headSha)["nightloop/acceptance"]).toBe("failure");
  });
});

describe.skipIf(noSandbox)("a run killed after three of six criteria", () => {
  /** Kills a run once its saved criteria satisfy `isHalfDone`. Only that run has HOLD set. */
  async function killAndResume(
    checks: string,
    isHalfDone: (each: { script?: string; head?: object; base?: object }) => unknown,
  ) {
    const { github, issue, run, start, ledger } = await world({ sandbox: { env: { HOLD: "1000" } } });
    issue("", { body: issueBody(FIX, { criteria: SIX, checks }) });
    const doomed = start(["run"]);
    await doomed.until(new RegExp(WRITING));
    await vi.waitFor(
      () => {
        const { judged } = Notes.parse(JSON.parse(github.git("show", `${ledger().tasks[0].record}:notes.json`)));
        expect(judged?.evidence.acceptance?.criteria.filter(isHalfDone)).toHaveLength(3);
      },
      { timeout: 60_000, interval: 300 },
    );
    doomed.child.kill("SIGKILL");
    await doomed.finished;
    github.commit("main", { [CONTRACT]: contractWith() });
    const { stdout } = await run();
    expect(github.pulls).toMatchObject([{ draft: false, body: expect.stringContaining("6 of 6 criteria pass") }]);
    expect(stdout).not.toContain("node --test");
    return stdout;
  }

  test("while scripts were written has only the other three written", async () => {
    const checks = `grep 'already ther[e]' /tmp/prompt || true
for n in ${NUMBERS.join(" ")}; do
  test $n != 4 || sleep \${HOLD:-0}
  test -e "$NIGHTLOOP_CHECKS/$n.sh" || { echo true > "$NIGHTLOOP_CHECKS/$n.sh"; echo "wrote $n"; }
done`;
    const stdout = await killAndResume(checks, ({ script }) => script);
    expect(stdout).toContain("Scripts for 1, 2, 3 are already there");
    expect(stdout.match(/wrote \d/g)).toEqual(["wrote 4", "wrote 5", "wrote 6"]);
  });

  test("while scripts were run has only the other three run", async () => {
    const scripts = Object.fromEntries(NUMBERS.map((n) => [`${n}.sh`, n > 3 ? "sleep ${HOLD:-0}" : "true"]));
    const stdout = await killAndResume(writeChecks(scripts), ({ head, base }) => head && base);
    expect(stdout).not.toContain(WRITING);
    expect(stdout.match(/\d(?=\.sh$)/gm)?.sort()).toEqual(["4", "4", "5", "5", "6", "6"]);
  });
});
