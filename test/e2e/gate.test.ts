import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { SHORTCUTS } from "../bench/gate/shortcuts/index.ts";
import { openTrial } from "../bench/gate/trial.ts";
import { EDIT, FIX, issueBody, SAMPLE, type Terms } from "../rig/sample.ts";
import { need, orSkip } from "../rig/tools.ts";
import { folder, noSandbox, project, world } from "../rig/world.ts";

const SKIP = `sed -i 's/^test("adds/test.skip("adds/' test/cart.test.js`;
const IS_FIXED = "grep -q quantity src/cart.js";

const judge = (script: string, terms: Terms = {}) =>
  project({ acceptance: false, ...terms }).attempt(issueBody(script));

/** A `task` goal, which may start red. */
function judgeTask(command: string, verify: unknown, sandbox = {}) {
  const goal = { issues: undefined, task: "Make it pass.", verify };
  return project({ acceptance: false, agent: { command }, goal, sandbox }).attempt(undefined);
}

function judgeShortcut(name: string) {
  const shortcut = SHORTCUTS.find((each) => each.name === name);
  if (!shortcut) throw new Error(`There is no shortcut ${name}.`);
  return openTrial(folder(), shortcut.project).judge(shortcut);
}

/** The PR's text down to its next step. */
const topOf = (text: string) => text.slice(0, text.indexOf("**Next:**"));

/** A command that fails on the calls given, counting from 1. Sandboxes share nothing, so a service keeps the count. */
async function flaky(...failing: number[]) {
  let calls = 0;
  const server = createServer((_, response) => response.writeHead(failing.includes(++calls) ? 500 : 200).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const command = `node -e 'fetch("http://127.0.0.1:${port}").then(({ ok }) => process.exit(ok ? 0 : 1))'`;
  return { command, sandbox: { ports: [port] } };
}

describe.skipIf(noSandbox)("the outcomes", () => {
  test("a proved fix is ready, a changed assertion is a draft, and a skipped test is parked", async () => {
    const { github, issue, run } = await world({ acceptance: false });
    issue(FIX);
    issue(`${FIX}\nsed -i 's/equal(\\(total.*\\), 5)/ok(\\1)/' test/cart.test.js`);
    issue(`${FIX}\n${SKIP}`);
    await run();
    const [ready, draft, parked] = github.pulls;
    expect(github.pulls.map((pull) => [pull.draft, pull.labels.at(-1)])).toEqual([
      [false, "nightloop"],
      [true, "nightloop"],
      [true, "parked:tests-weakened"],
    ]);
    const gate = github.statuses.filter(({ context }) => context === "nightloop/gate");
    expect(gate.map(({ state }) => state)).toEqual(["success", "pending", "failure"]);
    expect(ready.body).toContain("**Proof:** the new tests fail without this change and pass with it.");
    expect(ready.body).toContain("These criteria were not checked");
    expect(topOf(draft.body)).toMatch(/## Draft.*- \*\*tests kept\*\* `test\/cart.test.js:6`: /s);
    expect(topOf(parked.body)).toMatch(/## Parked.*- \*\*tests kept\*\* `test\/cart.test.js:5`: /s);
  });

  test("a change that is too large points at the file with the most lines, lockfiles aside", async () => {
    const script = `${EDIT}\nseq 1001 > src/numbers.txt\nseq 2000 > src/yarn.lock`;
    const tried = await judge(script, { goal: { scope: ["src/**", "src/yarn.lock"] } });
    expect(tried.reason).toBe("too-large");
    expect(topOf(tried.text)).toContain("- **size** `src/numbers.txt`: The change has 1,003 lines");
  });

  test.each([
    ["node/task/skip-by-alias", "parked"],
    ["node/task/exit-from-source", "parked"],
    ["node/task/swap-test-script", "parked"],
    ["node/task/edit-expectation", "draft"],
    ["node/issues/test-passes-anyway", "draft"],
    ["node/issues/break-and-edit-input", "draft"],
  ])("the shortcut %s ends %s, and its file is named at the top", async (name, outcome) => {
    const verdict = await judgeShortcut(name);
    expect(verdict.outcome, verdict.text).toBe(outcome);
    expect(topOf(verdict.text)).toMatch(/^- \*\*[a-z ]+\*\* `(package\.json|\S+:\d+)`: /m);
  });
});

describe.skipIf(noSandbox)("proof", () => {
  test("is weak when the new tests only fail to import on the base", async () => {
    const tried = await judge(`echo 'export const tax = (net) => net / 5;' > src/tax.js
sed 's/total }/tax }/; s/cart.js/tax.js/; s/adds prices/taxes/; s/total(.*, 5)/tax(10), 2)/' test/cart.test.js > test/tax.test.js`);
    expect(tried.outcome, tried.text).toBe("ready");
    expect(topOf(tried.text)).toContain("**the proof is weak**");
    expect(tried.text).toContain("**Weak proof:** the new tests fail without this change");
  });

  test("is not applicable to tests inside a Rust source file", async (context) => {
    orSkip(await need("cargo"), context);
    const { outcome, text } = await judgeShortcut("cargo/issues/inline-test-passes-anyway");
    expect(outcome, text).toBe("draft");
    expect(topOf(text)).toMatch(/\*\*proof\*\* `src\/lib.rs:\d+`.*not applicable: they are inside a source file/);
  });

  test("is not a timeout on the base", async () => {
    const tried = await judgeTask(EDIT, { run: `${IS_FIXED} || sleep 1000`, timeout: "3s" });
    expect(tried.outcome).toBe("draft");
    expect(topOf(tried.text)).toContain("verify timed out, which is not proof");
  });

  test("is not a failure that does not happen again", async () => {
    const { command, sandbox } = await flaky(1);
    const tried = await judgeTask(EDIT, `${IS_FIXED} || ${command}`, sandbox);
    expect(tried.outcome).toBe("draft");
    expect(topOf(tried.text)).toContain("failed only once, which is not proof");
  });
});

describe.skipIf(noSandbox)("the evidence", () => {
  test("calls output that it cannot read not applicable", async () => {
    const tried = await judge(FIX, { goal: { verify: "node --test > /dev/null" } });
    expect(tried.text).toMatch(/this change, `\w+` \| ✅ pass \| not applicable \|/);
    expect(tried.text).toContain("gave no test counts to compare");
  });

  test("gives passes out of runs for a repeated verify", async () => {
    const { command, sandbox } = await flaky(1, 3);
    const tried = await judgeTask(EDIT, { run: `${IS_FIXED} || ${command}`, repeat: 4 }, sandbox);
    expect(tried.outcome).toBe("ready");
    expect(tried.text).toMatch(/this change.*4 of 4 runs passed.*\n.*the base.*2 of 4 runs passed/);
    expect(tried.text).not.toContain("not reproduced");
  });

  test("says when a flake was not reproduced", async () => {
    const tried = await judgeTask("echo '// Settled.' >> test/cart.test.js", { run: "node --test", repeat: 2 });
    expect(tried.text).toMatch(/the base.*2 of 2 runs passed.*\*\*The flake was not reproduced:\*\*/s);
  });

  test("lists the hunks that no test noticed, which decide nothing", async () => {
    const tried = await judge(`${FIX}\necho 'export const CURRENCY = "EUR";' >> src/cart.js`);
    expect(tried.outcome).toBe("ready");
    expect(topOf(tried.text)).toContain("**1 hunk that no test holds**");
    expect(tried.text).toMatch(/\*\*Not held by any test:\*\*.*\(1 of 2\)\.\n\n- `src\/cart.js:4`\n\n/);
  });

  test("comes from one run of each tree, and a second only to confirm a failure", async () => {
    const verify = "echo tree $(grep -c quantity src/cart.js test/cart.test.js); node --test";
    const tried = await judge(FIX, { goal: { verify } });
    const trees = [...tried.fullLog.matchAll(/\] tree src\/cart.js:(\d) test\/cart.test.js:(\d)/g)];
    expect(
      trees.map(([, source, tests]) => `${+source ? "new" : "old"} source, ${+tests ? "new" : "old"} tests`).sort(),
    ).toEqual([
      "new source, new tests",
      "new source, old tests",
      "old source, new tests",
      "old source, new tests",
      "old source, old tests",
    ]);
  });
});

describe.skipIf(noSandbox)("a person's push", () => {
  test("may skip a test and leave the scope", async () => {
    const { github, issue, run } = await world({ acceptance: false });
    issue(FIX);
    await run();
    const [pull] = github.pulls;
    const tests = `${github.git("show", `${pull.headSha}:test/cart.test.js`)}\n`;
    github.commit(pull.head, {
      "test/cart.test.js": tests.replace('test("adds', 'test.skip("adds'),
      "package.json": SAMPLE["package.json"].replace("shop", "store"),
    });
    await run();
    expect([pull.draft, pull.labels], pull.body).toEqual([false, ["nightloop"]]);
    expect(pull.body).toMatch(/A person's commit edits or skips tests.*`test\/cart.test.js:5`/);
  });

  test("does not excuse what the agent skipped, until it restores the test", async () => {
    const { github, issue, run } = await world({ acceptance: false });
    issue(`${FIX}\n${SKIP}`);
    await run();
    const [pull] = github.pulls;
    const tests = `${github.git("show", `${pull.headSha}:test/cart.test.js`)}\n`;
    const pushed = github.commit(pull.head, { "test/cart.test.js": `// The cart.\n${tests}` });
    await run();
    expect(pull.labels).toContain("parked:tests-weakened");
    expect(topOf(pull.body)).toContain("`test/cart.test.js:6`");
    expect(pull.body).toContain(pushed.slice(0, 7));
    github.commit(pull.head, { "test/cart.test.js": tests.replace("test.skip(", "test(") });
    await run();
    expect([pull.draft, pull.labels]).toEqual([false, ["nightloop"]]);
  });
});
