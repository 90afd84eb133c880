import { describe, expect, test } from "vitest";
import { EDIT, FIX, issueBody, report } from "../rig/sample.ts";
import { ENGINES, noSandbox, project, scriptedModel } from "../rig/world.ts";

const FIXED = "item.quantity ?? 1";

describe.skipIf(noSandbox).each(["gemini", "opencode"])("%s", (agent) => {
  const terms = { agent, acceptance: false };

  for (const { engine, missing } of ENGINES) {
    test.skipIf(missing)(`follows the repository's instructions and fixes an issue on ${engine}`, async () => {
      const model = await scriptedModel(({ step }) => (step === 0 ? { run: FIX } : { say: "Counted quantities." }));
      const { attempt, git } = project({ ...terms, sandbox: { engine } }, { "AGENTS.md": "Use tabs-4711.\n" });
      const tried = await attempt(issueBody(""), model.env);
      expect([tried.code, tried.reason ?? null], tried.stderr).toEqual([0, null]);
      expect(git("diff", "--name-only", "main", tried.branch)).toBe("src/cart.js\ntest/cart.test.js");
      expect(git("show", `${tried.branch}:src/cart.js`)).toContain(FIXED);
      expect(model.requests[0]?.prompt).toContain("tabs-4711");
      expect(tried.stderr).toContain("| $ sed -i");
      expect(tried.text).toContain("Counted quantities.");
      expect(tried.text).not.toMatch(/refused/i);
    });
  }

  test("knows the task in a second turn", async () => {
    const replies = [{ run: report({ status: "continue" }) }, { say: "More to do." }, { run: FIX }];
    const model = await scriptedModel(() => replies.shift() ?? { say: "Done." });
    const { attempt, git } = project(terms);
    const tried = await attempt(issueBody(""), model.env);
    expect(git("show", `${tried.branch}:src/cart.js`)).toContain(FIXED);
    // Only Gemini CLI carries on the same conversation.
    expect(model.requests[2]).toMatchObject({
      prompt: expect.stringContaining("The total is wrong."),
      step: agent === "gemini" ? 1 : 0,
    });
  });

  test("is cut off at the budget, and the work is kept", async () => {
    const model = await scriptedModel(() => ({ run: EDIT, usage: { input: 150_000 } }));
    const { attempt, git } = project({ ...terms, budget: { dollars: 0.1 } });
    const tried = await attempt(issueBody(""), model.env);
    expect([tried.reason, model.requests.length]).toEqual(["budget", 1]);
    expect(git("show", `${tried.branch}:src/cart.js`)).toContain(FIXED);
  });

  test("is parked when the provider rejects its request", async () => {
    const model = await scriptedModel(() => ({ status: 400 }));
    expect(await project(terms).attempt(issueBody(""), model.env)).toMatchObject({ code: 1, reason: "agent-failed" });
  });

  test("an expired key is a fault", async () => {
    const model = await scriptedModel(() => ({ say: "Done." }));
    const tried = await project(terms).attempt(issueBody(""), { ...model.env, NIGHTLOOP_API_KEY: "an-expired-key" });
    expect(tried).toMatchObject({ code: 3, stderr: expect.stringContaining("api-key") });
  });
});
