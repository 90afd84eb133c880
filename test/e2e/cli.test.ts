import { describe, expect, test } from "vitest";
import { testImage } from "../rig/docker.ts";
import { startProduct } from "../rig/product.ts";
import { CRITERIA, issueBody } from "../rig/sample.ts";
import { has } from "../rig/tools.ts";
import { CONTRACT, folder, project } from "../rig/world.ts";

describe("the CLI", () => {
  test("validate --json prints the contract with its defaults, and nothing else", async () => {
    const { code, stdout } = await project().nightloop(["validate", "--json"]);
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      "review-cap": 3,
      budget: { minutes: 45, dollars: 10, turns: 8, lines: 1000, "daily-dollars": 50 },
    });
  });

  test("validate reports every problem at once, with its line", async () => {
    const { code, stderr } = await project(
      {},
      { [CONTRACT]: "reviewcap: 2\ngoals:\n  a:\n    issues: x\n    verify: npm test\n" },
    ).nightloop(["validate"]);
    expect(code).toBe(2);
    expect(stderr).toMatch(
      /yml:1: reviewcap is not a known key. Did you mean review-cap\?\n(.*yml:3: goals.a.(scope|stop|pause) is missing.*\n){3}/,
    );
  });

  test("validate --issue reads criteria and blockers", async () => {
    const { stdout } = await project({}, { "issue.md": `Blocked by #4, #7\n\n${CRITERIA}` }).nightloop([
      "validate",
      "--issue",
      "issue.md",
      "--json",
    ]);
    expect(JSON.parse(stdout)).toEqual({ criteria: ["The total counts quantities"], blockedBy: [4, 7] });
  });

  test.each([
    [["try", "nope"], /no goal named nope.*Its goals are backlog/s],
    [["try", "backlog"], /--issue FILE/],
    [["try", "backlog", "--issue", "missing.md"], /missing.md cannot be read/],
    [["try"], /missing required argument/],
    [["frobnicate"], /unknown command/],
    [["run"], /GITHUB_REPOSITORY is not set/],
    [["plan"], /GITHUB_REPOSITORY is not set/],
  ])("%j is bad input, said in a line or two", async (args, message) => {
    const { code, stdout, stderr } = await project().nightloop(args);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(message);
    expect(stderr.trim().split("\n").length).toBeLessThanOrEqual(3);
  });

  test("try outside a repository says so", async () => {
    expect(await startProduct(["try", "backlog"], { cwd: folder() }).finished).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("not in a git repository"),
    });
  });

  test.skipIf(!has("docker") || !has("mmdebstrap"))(
    "try works in a user's image that has neither Node nor git",
    async () => {
      const terms = {
        sandbox: { engine: "docker", image: await testImage() },
        goal: { verify: "test ! -e /usr/bin/git && test ! -e /usr/bin/node" },
      };
      const { attempt, git } = project(terms);
      const tried = await attempt(issueBody("git log --oneline | wc -l > src/history.txt; nightloop-scope"));
      expect(tried.outcome, tried.stderr).toBe("draft");
      expect(git("show", `${tried.sha}:src/history.txt`)).toBe("1");
    },
  );
});
