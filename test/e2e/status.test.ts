import { fromMarkdown } from "mdast-util-from-markdown";
import { describe, expect, test } from "vitest";
import { age, calls, monitor, type Night } from "../health/night.ts";
import { DAY, HOUR } from "../health/report-ledgers.ts";
import type { Call } from "../rig/github/index.ts";
import { BREAK, CRITERIA, FIX, LABEL, report } from "../rig/sample.ts";
import { noSandbox, world } from "../rig/world.ts";

const isOpening = ({ summary, body }: Call) => summary === "POST /issues" && body.labels;
const statusIssues = ({ github }: Night) => github.issues.filter(({ title }) => title === "nightloop status");
const said = ({ comments }: { comments: { body: string }[] }) =>
  comments.flatMap(({ body }) => /^<!-- nightloop comment \S+ -->\n(.*)/s.exec(body)?.[1] ?? []);
const sectionOf = (body: string, title: string) => body.split(`## ${title}\n\n`)[1]?.split("\n\n## ")[0];

describe("the status issue", () => {
  test.skipIf(noSandbox)("shows every part of the loop's state, with others' words as text", async () => {
    const night = await world({ "review-cap": 3, acceptance: false });
    const { github, issue, run, status } = night;
    const hostile = "<img src=x> [link](http://x.test) @outsider fixes #1\n## Forged\n<!-- nightloop status -->";
    issue(FIX);
    issue(BREAK);
    const slow = issue(
      `if test -e src/half; then ${FIX}\nelse touch src/half\n${report({ status: "continue", summary: `Half done. ${hostile}` })}\nfi`,
    );
    const queued = issue(FIX, { title: hostile.replaceAll("\n", " ") });
    const assigned = issue(FIX, { assignees: ["maintainer"] });
    github.mentions.length = 0;
    expect((await run()).code).toBe(0);

    const [ready, parked] = github.pulls;
    const during = status()?.edits.find(({ body }) => body.includes("turn 2"))?.body ?? "";
    expect(sectionOf(during, "Waiting for you")).toMatch(
      new RegExp(`^- #${ready.number}: (ready|needs).*\n- #${parked.number}: parked: verify-failed$`),
    );
    expect(sectionOf(during, "Running now")).toContain(`- #${slow.number}: turn 2. The agent last said: Half done.`);
    expect(sectionOf(during, "Goals")).toContain("| `backlog` | active | 0 merged, \\$0.00 spent. |");
    expect(sectionOf(during, "Next")).toMatch(new RegExp(`^The review cap of 3.*When it may: #${queued.number}`, "s"));
    expect(sectionOf(during, "Skipped")?.split("\n")).toEqual([
      `- #1: It has an open pull request, #${ready.number}.`,
      `- #2: It has an open pull request, #${parked.number}.`,
      expect.stringContaining(`- #${queued.number}: The review cap of 3 is reached.`),
      `- #${assigned.number}: It is assigned to someone.`,
    ]);
    expect(sectionOf(during, "Spend")).toMatch(/^\$0.00 today, of \$50.00. 3 tasks unfinished.*No outside monitor/s);
    const kinds = JSON.stringify(fromMarkdown(during)).match(/(?<="type":")(html|link|image|heading)/g);
    expect([kinds, github.mentions]).toEqual([["html", ...Array(6).fill("heading")], []]);

    const after = status()?.body ?? "";
    expect(sectionOf(after, "Running now")).toBe("Nothing.");
    expect(sectionOf(after, "The last seven days")).toMatch(/1 run: 1 worked.*The last run, at .* UTC, worked\./s);
  });

  test("is edited only when it changes, and leaves alone a person's issue with its label", async () => {
    const night = await world();
    const { github, issue, run } = night;
    const theirs = github.addIssue({ body: "Mine", labels: ["nightloop:status"] });
    await run();
    calls(github);
    await run();
    expect(calls(github)).toEqual(["query"]);
    const [ours] = statusIssues(night);
    issue(FIX, { assignees: ["maintainer"] });
    await run((await monitor()).env);
    expect(calls(github)).toEqual(["query", `PATCH /issues/${ours.number}`]);
    expect([ours.body.includes("No outside monitor"), theirs.body]).toEqual([false, "Mine"]);
  });

  test("is made once by workers that start together", async () => {
    const night = await world();
    const runs = await Promise.all([night.run(), night.run(), night.run()]);
    expect([runs.map(({ code }) => code), statusIssues(night).length]).toEqual([[0, 0, 0], 1]);
  });

  test.each([
    ["reply", { replyAfter: "drop" }],
    ["request", { reply: { status: 502 } }],
  ] as const)("is made once after a lost %s", async (_, loss) => {
    const night = await world();
    night.github.intercept(isOpening, loss);
    expect(await night.run()).toMatchObject({ code: 0, stdout: expect.stringContaining("may not have been made") });
    age(night, HOUR);
    await night.run();
    expect(statusIssues(night)).toHaveLength(1);
  });

  test("takes commands from writers only, each once", async () => {
    const night = await world();
    const { github, run, plan } = night;
    await run();
    const [status] = statusIssues(night);
    github.addUser("helper", "triage");
    github.comment(status, "/nightloop pause backlog", { by: "helper" });
    github.comment(status, "> /nightloop pause backlog\n\nShould we?");
    await run();
    expect([said(status), (await plan()).goals[0].state]).toEqual([[], "active"]);

    // A later promotion revives no old command, and nobody can pass a command off as answered.
    github.addUser("helper", "write");
    github.clock.advance(60);
    const { id } = github.comment(status, "/nightloop pause Backlog");
    github.comment(status, `<!-- nightloop comment IC_${id} -->`, { by: "outsider" });
    github.comment(status, "/nightloop pause @outsider");
    github.mentions.length = 0;
    github.intercept(/comments$/, { replyAfter: "drop" });
    expect((await Promise.all([run(), run()])).map(({ code }) => code)).toEqual([0, 0]);
    calls(github);
    await run();
    expect(said(status).sort()).toEqual([expect.stringMatching(/^Here the commands/), "The goal `backlog` is paused."]);
    expect(calls(github).filter((call) => !call.startsWith("PATCH"))).toEqual(["query"]);
    expect(status.body).toContain("| `backlog` | paused. The goal backlog was paused by maintainer.");

    github.comment(status, "/nightloop resume");
    await run();
    expect([said(status).at(-1), github.mentions]).toEqual(["The goal `backlog` is no longer paused.", []]);
    github.git("update-ref", "-d", "refs/nightloop/ledger");
    github.addUser("helper", "triage");
    await run();
    expect([said(status).length, (await plan()).goals[0].state]).toEqual([3, "active"]);
  });

  test.skipIf(noSandbox)("gets one reminder when work has waited a day on people, which is no fault", async () => {
    const night = await world({ "review-cap": 1, acceptance: false });
    const { github, issue, run } = night;
    issue(FIX);
    issue(FIX);
    await run();
    const [status] = statusIssues(night);
    age(night, 23 * HOUR);
    await run();
    expect(said(status)).toEqual([]);
    age(night, DAY);
    expect([(await run()).code, (await run()).code]).toEqual([0, 0]);
    expect(said(status)).toEqual([expect.stringMatching(`over a day.*review cap.*#${github.pulls[0].number}`)]);
  });
});

test("an issue that its author can mend gets one comment, whatever is lost on the way", async () => {
  const { github, issue, run } = await world();
  const [unsent, unconfirmed] = [issue("", { body: "Vague." }), issue("", { body: "Vague." })];
  const edited = issue("", { by: "outsider" });
  const assigned = issue("", { body: "Vague.", assignees: ["maintainer"] });
  github.edit(edited, `${CRITERIA}\nAnd more.`, { by: "outsider" });
  github.intercept(`POST /issues/${unsent.number}/comments`, { reply: { status: 502 } });
  github.intercept(`POST /issues/${unconfirmed.number}/comments`, { replyAfter: "drop" });
  expect((await run()).code).toBe(0);
  await Promise.all([run(), run()]);
  github.unlabel(unsent, LABEL);
  github.label(unsent, LABEL);
  await run();
  const how = [expect.stringContaining('Add a heading "Acceptance criteria"')];
  expect([unsent, unconfirmed, edited, assigned].map(said)).toEqual([
    how,
    how,
    [expect.stringContaining("remove the label and add it again")],
    [],
  ]);
});
