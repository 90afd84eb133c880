import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../rig/product.ts";
import { FIX } from "../rig/sample.ts";
import { CONTRACT, contractWith, folder, noSandbox, scriptedModel, world } from "../rig/world.ts";

const BY_HAND = { GITHUB_EVENT_NAME: "workflow_dispatch" };
const CHECKING = "Checking permissions";

describe.skipIf(noSandbox)("preflight", () => {
  test("reports every problem together, before the first spend", async () => {
    const { github, issue, run, ledger } = await world({ agent: "claude", goal: { verify: "echo RED; exit 1" } });
    const model = await scriptedModel(() => ({ say: "" }));
    issue(FIX);
    Object.assign(github.settings, { actionsMayCreatePulls: false, signedBranches: ["**"] });
    Object.assign(github.settings.permissions, { statuses: "read", issues: "read" });
    github.settings.rules.branches.push("nightloop/*");
    github.settings.branchNames = { operator: "regex", pattern: "^(main|feature/.+)$" };
    github.createBranch("nightloop");
    const { code, stderr, stdout } = await run({ ...model.env, NIGHTLOOP_API_KEY: "an-expired-key" });
    const [lead, ...problems] = stderr.split(/\n\n\d\. /);
    expect([code, lead]).toEqual([3, "9 problems must be mended before any work can start."]);
    expect(problems).toEqual(
      [
        /Allow GitHub Actions to create and approve pull requests/,
        /Grant statuses: write/,
        /Grant issues: write/,
        /forbids creating them/,
        /requires signed commits/,
        /does not allow their names/,
        /Rename or delete the branch nightloop/,
        /401.*api-key/s,
        /verify fails on the base.*RED.*Nothing was spent/s,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(stdout).toContain("Warning: main requires signed commits");
    expect([ledger().tasks, ledger().spend, stdout.includes("Turn 1")]).toEqual([[], {}, false]);
  });

  test("runs by hand with nothing to do, leaves no trace, and is not repeated on the schedule", async () => {
    const { github, issue, run } = await world({ setup: "true", acceptance: false });
    Object.assign(github.settings, { signedBranches: ["nightloop/*"], mayBypassRules: true });
    github.settings.protectedSignedBranches = ["main"];
    expect((await run()).stdout).not.toContain(CHECKING);
    const { code, stdout } = await run(BY_HAND);
    expect(code).toBe(0);
    for (const line of ["Running setup", "pass on the base", "main requires signed commits", "All is in order."])
      expect(stdout).toContain(line);
    expect([github.pulls, github.statuses, github.issues.length, github.unimplemented]).toEqual([[], [], 1, []]);
    issue(FIX);
    expect((await run()).stdout).not.toContain(CHECKING);
    expect(github.pulls).toHaveLength(1);
  });

  test("once it has failed, nothing new is begun until it passes", async () => {
    const { github, issue, run } = await world({ acceptance: false });
    await run(BY_HAND);
    github.settings.signedBranches = ["nightloop/*"];
    expect((await run(BY_HAND)).code).toBe(3);
    issue(FIX);
    expect(await run()).toMatchObject({ code: 3, stdout: expect.not.stringContaining("Turn 1") });
    github.settings.signedBranches = [];
    expect([(await run()).code, github.pulls.length]).toEqual([0, 1]);
  });

  test("tells a command that is on the runner but not in the sandbox from one that is nowhere", async () => {
    const home = folder();
    const bin = join(home, ".config/tool/bin");
    writeFiles(bin, { "shop-lint": "#!/bin/sh\n" });
    chmodSync(join(bin, "shop-lint"), 0o755);
    const env = { ...BY_HAND, HOME: home, PATH: `${bin}:${process.env.PATH}` };
    const { github, run } = await world({ goal: { verify: "shop-lint" } });
    const hidden = `shop-lint is on the runner, at ${bin}/shop-lint, but the sandbox cannot see that folder.`;
    expect((await run(env)).stderr).toContain(hidden);
    github.commit("main", { [CONTRACT]: contractWith({ setup: "shop-lint" }) });
    expect((await run(env)).stderr).toMatch(new RegExp(`^setup failed.*${hidden}`, "s"));
    expect((await run(BY_HAND)).stderr).toContain("The sandbox has no shop-lint.");
  });
});
