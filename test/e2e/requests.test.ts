import { describe, expect, test } from "vitest";
import { fenced, nights } from "../rig/goals.ts";
import { cacheIn } from "../rig/product.ts";
import { BREAK, FIX, LABEL, report, SAMPLE, type Terms } from "../rig/sample.ts";
import { folder, noSandbox } from "../rig/world.ts";

const NOTE = fenced("echo '// note' >> src/cart.js");
const READY = { draft: false, labels: ["nightloop"] };

/** One issue, after its first night. */
async function proposed(script: string, terms: Terms = {}) {
  const made = await nights(terms);
  const issue = made.issue(script);
  await made.night();
  return { ...made, asked: issue, pull: made.github.pulls[0] };
}

describe.skipIf(noSandbox)("requests", () => {
  test("resume gives the agent its verdict, the guidance and a fresh budget, once", async () => {
    const { github, pull, night, replies, commits } = await proposed(BREAK, { budget: { turns: 1 } });
    github.comment(
      pull,
      `/nightloop resume Mind the sign.${fenced(`sed -i 's/sum - item/sum + item/' src/cart.js\n${FIX}`)}`,
    );
    const { prompt } = await night();
    expect(prompt).toMatch(/<verdict>.*changes: src\/cart.js.*-5 !== 5.*<request>\nmaintainer wrote:\nMind the sign/s);
    expect(pull).toMatchObject(READY);
    expect((await night()).stdout).toContain("Idle.");
    expect(replies(pull)).toEqual(["The agent will work on this again, with a fresh budget."]);
    expect(commits(pull)).toEqual(["Revise: Count quantities", "Count quantities"]);
  });

  test("a review's inline comments reach the agent, and its revision is judged afresh", async () => {
    const { github, pull, night, replies, commits } = await proposed(FIX);
    github.addUser("second", "write");
    github.review(pull, { by: "second", body: "WITHDRAWN" });
    github.review(pull, { by: "second", state: "APPROVED" });
    github.review(pull, { state: "COMMENTED", body: "CHAT" });
    github.review(pull, {
      body: `Subtract.${fenced(BREAK)}`,
      comments: [{ path: "src/cart.js", line: 2, body: "Here. <!-- HIDDEN -->" }],
    });
    const { prompt } = await night();
    expect(prompt).toContain("On src/cart.js:2: Here.");
    expect(prompt).not.toMatch(/WITHDRAWN|CHAT|HIDDEN/);
    expect(pull).toMatchObject({ draft: true, labels: expect.arrayContaining(["parked:verify-failed"]) });
    await night();
    expect([github.pulls.length, replies(pull).length, commits(pull).length]).toEqual([1, 1, 2]);
  });

  test("people without write access are ignored, even once they gain it", async () => {
    const { github, pull, night, replies, commits, plan } = await proposed(report({ status: "blocked" }));
    github.addUser("helper", "triage");
    for (const text of [
      `/nightloop revise${NOTE}`,
      "/nightloop resume",
      "/nightloop pause",
      "/nightloop recheck",
      "Go on",
    ])
      github.comment(pull, text, { by: "helper" });
    github.review(pull, { by: "outsider", body: NOTE });
    await night();
    github.addUser("helper", "write");
    expect(await plan()).toMatchObject({ work: false, goals: [{ state: "active" }] });
    expect([replies(pull), commits(pull).length]).toEqual([[], 1]);
  });

  test("pause holds new work until resume, and recheck judges the same commit", async () => {
    const { github, pull, issue, night, replies, commits } = await proposed(FIX);
    issue(FIX);
    github.comment(pull, "/nightloop pause");
    github.comment(pull, "/nightloop recheck");
    expect((await night()).output).toContain(`Judging ${pull.headSha.slice(0, 7)}`);
    expect(github.pulls).toMatchObject([READY]);
    github.comment(pull, "/nightloop resume");
    await night();
    expect(replies(pull)).toEqual([
      expect.stringMatching(/is paused.*judged again/),
      "The goal backlog is no longer paused.",
    ]);
    expect(github.pulls.map((each) => commits(each).length)).toEqual([1, 1]);
  });

  test("a request is answered and done once, though runs die before and after the reply", async () => {
    const { github, pull, start, night, replies, commits } = await proposed(FIX);
    github.comment(pull, `/nightloop revise${NOTE}`);
    for (const moment of ["before", "after"]) {
      const doomed = start(["run"]);
      const kill = () => doomed.child.kill("SIGKILL") && doomed.finished;
      github.intercept(
        `POST /issues/${pull.number}/comments`,
        moment === "before" ? { before: kill, reply: "drop" } : { after: kill },
      );
      expect((await doomed.finished).code).toBeNull();
    }
    await night();
    expect([replies(pull).length, commits(pull).length]).toEqual([1, 2]);
    expect(pull).toMatchObject(READY);
  });

  test("two workers answer and do a request once", async () => {
    const { github, pull, night, replies, commits } = await proposed(FIX);
    github.comment(pull, `/nightloop revise${NOTE}`);
    const runs = await Promise.all([night(), night({ NIGHTLOOP_CACHE: cacheIn(folder()) })]);
    expect(runs.filter(({ prompt }) => prompt)).toHaveLength(1);
    expect([replies(pull).length, commits(pull).length]).toEqual([1, 2]);
  });

  test.each([
    ["goes on top", { "src/theirs.js": "export {};\n" }, READY],
    ["is parked if they conflict", { "src/cart.js": "export const total = () => 5;\n" }, { draft: true }],
  ])("when a person pushes during a revision, the revision %s", async (_, files, state) => {
    const { github, pull, night, commits, file } = await proposed(FIX);
    github.comment(pull, `/nightloop revise${NOTE}`);
    github.intercept(/^push .*refs\/heads\/nightloop/, {
      before: () => github.commit(pull.head, files, { message: "Theirs" }),
    });
    await night();
    expect(commits(pull)).toEqual(["Revise: Count quantities", "Theirs", "Count quantities"]);
    expect(pull).toMatchObject(state);
    for (const [path, text] of Object.entries(files)) expect(`${file(pull, path)}\n`).toBe(text);
    expect(state.draft ? pull.body : file(pull, "src/cart.js")).toContain("// note");
  });

  test("a pull request closed unmerged is a no until its issue is labelled again", async () => {
    const { github, pull, asked, night, replies } = await proposed(FIX);
    github.close(pull);
    github.comment(pull, "/nightloop resume");
    expect((await night()).stdout).toContain("To ask again, remove the label and add it again.");
    github.unlabel(asked, LABEL);
    github.label(asked, LABEL);
    await night();
    expect([github.pulls.map(({ state }) => state), replies(pull)]).toEqual([["closed", "open"], []]);
  });
});

describe.skipIf(noSandbox)("blocked work resumes by itself", () => {
  const blockedUntil = (test: string, summary: string) =>
    `if ${test}; then\n${FIX}\nelse ${report({ status: "blocked", summary })}\nfi`;

  test.each(["pull request", "issue"])("when a writer replies on the %s", async (where) => {
    const script = blockedUntil("grep -q '^Use pence' /tmp/prompt", "Pounds or pence?");
    const { github, pull, asked, night, plan, replies } = await proposed(script);
    expect(pull).toMatchObject({
      labels: expect.arrayContaining(["parked:blocked"]),
      body: expect.stringContaining("Pounds or pence?"),
    });
    const target = where === "issue" ? asked : pull;
    github.comment(target, "OUTSIDE advice", { by: "outsider" });
    expect((await plan()).work).toBe(false);
    github.comment(target, "Use pence.");
    expect((await night()).prompt).not.toContain("OUTSIDE");
    expect(pull).toMatchObject(READY);
    expect(replies(pull)).toEqual([expect.stringContaining("A maintainer has replied.")]);
  });

  test("when the issue that it named closes, with the new base merged in", async () => {
    const { github, issue, night, plan, changed } = await nights();
    const blocker = github.addIssue();
    issue(blockedUntil("test -e src/money.js", `It needs #${blocker.number} first.`));
    await night();
    expect((await plan()).work).toBe(false);
    github.commit("main", { "src/money.js": "export {};\n" }, { message: `Fixes #${blocker.number}` });
    expect((await night()).prompt).toContain(`What it was waiting for is closed (#${blocker.number}).`);
    expect(github.pulls).toMatchObject([READY]);
    expect(changed(github.pulls[0])).toEqual(["src/cart.js", "test/cart.test.js"]);
  });

  test("when an issue that a person marked as blocking it closes", async () => {
    const { github, issue, night, plan } = await nights();
    const blocker = github.addIssue();
    const made = issue(blockedUntil("test -e src/money.js", "It needs the money module."));
    await night();
    made.blockedBy.push(blocker.number);
    await night();
    expect((await plan()).work).toBe(false);
    github.commit("main", { "src/money.js": "export {};\n" }, { message: `Fixes #${blocker.number}` });
    expect((await night()).prompt).toContain(`What it was waiting for is closed (#${blocker.number}).`);
    expect(github.pulls).toMatchObject([READY]);
  });

  test("when the contract changes, and only once for each change", async () => {
    const { pull, night, amend, replies } = await proposed(
      blockedUntil("grep -q '^- docs' /tmp/prompt", "Needs docs/."),
    );
    amend({ goal: { scope: ["src", "test", "lib"] } });
    await night();
    expect(pull.labels).toContain("parked:blocked");
    amend({ goal: { scope: ["src", "test", "docs"] } });
    await night();
    expect(pull).toMatchObject(READY);
    expect(replies(pull)).toHaveLength(2);
  });
});

describe.skipIf(noSandbox)("neighbours", () => {
  const THEIRS = SAMPLE["src/cart.js"].replace("item.price", "Number(item.price)");
  const RESOLVE = `sed -i '/^=======/,/^>>>>>>>/d; /^<<<<<<</d; s/item.price/Number(item.price)/' src/cart.js`;

  test("the agent is told what other open pull requests change", async () => {
    const { github, pull, issue, night } = await proposed(FIX);
    issue("echo x > src/other.txt");
    expect((await night()).prompt).toContain(`- #${pull.number}: src/cart.js, test/cart.test.js`);
    github.close(pull);
    issue(FIX);
    expect((await night()).prompt.match(/^- #\d+: .*/gm)).toEqual([`- #${github.pulls[1].number}: src/other.txt`]);
  });

  test("a conflict is labelled, markers are never pushed, and resume merges and resolves it", async () => {
    const { github, pull, night, file, changed } = await proposed(FIX);
    const main = github.commit("main", { "src/cart.js": THEIRS, "README.md": "# The shop\n" });
    expect((await night()).prompt).toBe("");
    expect(pull.labels).toEqual(["nightloop", "nightloop:conflict"]);

    github.comment(pull, `/nightloop resume${fenced("true")}`);
    expect((await night()).prompt).toMatch(/These files conflict.*\n- src\/cart.js/);
    expect(pull.labels).toEqual(expect.arrayContaining(["parked:unpublishable", "nightloop:conflict"]));
    expect(github.git("log", "-p", "-m", pull.headSha)).not.toContain("<<<<<<<");

    github.comment(pull, `/nightloop resume${fenced(RESOLVE)}`);
    await night();
    expect(pull).toMatchObject(READY);
    expect(github.git("rev-parse", `${pull.headSha}^2`)).toBe(main);
    expect(file(pull, "src/cart.js")).toContain("Number(item.price) * (item.quantity ?? 1)");
    expect(changed(pull)).toEqual(["src/cart.js", "test/cart.test.js"]);
  });
});
