import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { type GitHub, startGitHub } from "./github/index.ts";
import type { Json } from "./github/types.ts";

let github: GitHub;

async function send(method: string, url: string, body?: object) {
  const headers = { authorization: `token ${github.env.GITHUB_TOKEN}` };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  return { status: response.status, body: (await response.json()) as Json };
}

const rest = (method: string, path: string, body?: object) =>
  send(method, `${github.env.GITHUB_API_URL}/repos/${github.env.GITHUB_REPOSITORY}${path}`, body);
const graphql = async (query: string) => (await send("POST", github.env.GITHUB_GRAPHQL_URL, { query })).body;
const ask = (fields: string) => graphql(`{ repository(owner: "acme", name: "shop") { ${fields} } }`);
const openPull = (changes = {}) => rest("POST", "/pulls", { title: "Title", head: "topic", base: "main", ...changes });

beforeEach(async () => {
  github = await startGitHub({ files: { "a.txt": "a\n" } });
  github.commit("topic", { "a.txt": "topic\n" });
});
afterEach(() => github.close());

describe("REST", () => {
  test.each([
    [{ head: "absent" }, '"field":"head"'],
    [{ head: "main" }, "No commits between main and main"],
    [{ body: "x".repeat(65_537) }, "maximum is 65536 characters"],
    [{ title: "x".repeat(257) }, "maximum is 256 characters"],
    [{}, "A pull request already exists for acme:topic."],
  ])("refuses bad pull request %#", async (changes, words) => {
    await openPull();
    const { status, body } = await openPull(changes);
    expect([status, JSON.stringify(body)]).toEqual([422, expect.stringContaining(words)]);
  });

  test("refuses what the token may not do", async () => {
    github.settings.actionsMayCreatePulls = false;
    expect((await openPull()).body.message).toContain("not permitted to create or approve");
    github.settings.permissions["pull-requests"] = "read";
    expect(await openPull()).toMatchObject({
      status: 403,
      body: { message: "Resource not accessible by integration" },
    });
    github.settings.token = "another";
    expect((await openPull()).status).toBe(401);
  });

  test("treats labels without regard to case", async () => {
    github.addIssue({ labels: ["a:B"] });
    expect((await rest("POST", "/labels", { name: "A:b" })).body.errors).toMatchObject([{ code: "already_exists" }]);
    expect((await rest("DELETE", "/issues/1/labels/a%3Ab")).status).toBe(200);
    expect((await rest("DELETE", "/issues/1/labels/a%3Ab")).status).toBe(404);
  });

  test("limits a status's description", async () => {
    const path = `/statuses/${github.git("rev-parse", "topic")}`;
    const post = async (description: string) => (await rest("POST", path, { state: "success", description })).status;
    expect([await post("x".repeat(141)), await post("🎉"), await post("✓")]).toEqual([422, 422, 201]);
    expect((await rest("GET", "/commits/topic/statuses")).body).toMatchObject([{ description: "✓" }]);
  });

  test("gives coarse permissions, and the merge base", async () => {
    github.addUser("triager", "triage");
    const of = async (user: string) => (await rest("GET", `/collaborators/${user}/permission`)).body;
    const answers = await Promise.all(["maintainer", "triager", "outsider", "nobody"].map(of));
    expect(answers.map((body) => body.permission ?? body.status)).toEqual(["write", "read", "read", "404"]);
    const base = github.git("rev-parse", "main");
    github.commit("main", { "a.txt": null });
    expect((await rest("GET", "/compare/main...topic")).body.merge_base_commit.sha).toBe(base);
  });

  test("notices mentions and closing keywords outside code", async () => {
    const issues = [github.addIssue(), github.addIssue(), github.addIssue()];
    github.commit("topic", { "b.txt": "b" }, { message: "`fixes #3`" });
    await openPull({ body: "Closes #1 for @ann, not `fixes #2` for `@bob`, <code>@cy</code> or d@example.com" });
    github.merge(4);
    expect(github.mentions.map(({ login }) => login)).toEqual(["ann"]);
    expect(issues.map(({ state }) => state)).toEqual(["closed", "open", "closed"]);
    expect(github.git("show", "main:a.txt")).toBe("topic");
  });

  test("fails before the work or after it, as told", async () => {
    github.intercept("POST /pulls", { reply: { status: 403, headers: { "retry-after": "1" }, body: {} } });
    github.intercept("POST /pulls", { replyAfter: "drop" });
    expect([(await openPull()).status, github.pulls.length]).toEqual([403, 0]);
    await expect(openPull()).rejects.toThrow();
    expect((await rest("GET", "/pulls?head=acme:topic")).body).toHaveLength(1);
  });
});

describe("GraphQL", () => {
  test("pages without a gap when the list changes", async () => {
    for (const label of ["a", "b", "c", "a"]) github.addIssue({ labels: [label] });
    const page = async (after: string | null) => {
      const args = `labels: ["a", "b"], states: OPEN, first: 2, after: ${JSON.stringify(after)}`;
      return (await ask(`issues(${args}) { nodes { number } pageInfo { hasNextPage endCursor } }`)).data.repository
        .issues;
    };
    const first = await page(null);
    github.close(1);
    expect(first).toMatchObject({ nodes: [{ number: 1 }, { number: 2 }], pageInfo: { hasNextPage: true } });
    expect(await page(first.pageInfo.endCursor)).toMatchObject({
      nodes: [{ number: 4 }],
      pageInfo: { hasNextPage: false },
    });
  });

  test.each([
    ["issues { nodes { id } }", "MISSING_PAGINATION_BOUNDARIES"],
    ["issues(first: 101) { nodes { id } }", "EXCESSIVE_PAGINATION"],
    [
      "issues(first: 100) { nodes { subIssues(first: 100) { nodes { labels(last: 50) { nodes { id } } } } } }",
      "MAX_NODE_LIMIT_EXCEEDED",
    ],
  ])("refuses %s", async (fields, type) => {
    expect(await ask(fields)).toEqual({ errors: [{ type, message: expect.any(String) }] });
  });

  test("gives NOT_FOUND beside the rest of the data", async () => {
    const { data, errors } =
      await ask(`issue(number: 9) { id } object(expression: "HEAD:a.txt") { ... on Blob { text } }
      defaultBranchRef { target { ... on Commit { file(path: "absent") { oid } } } }`);
    expect(data.repository).toEqual({
      issue: null,
      object: { text: "a\n" },
      defaultBranchRef: { target: { file: null } },
    });
    expect(errors).toMatchObject([{ type: "NOT_FOUND", path: ["repository", "issue"] }, { type: "NOT_FOUND" }]);
  });

  test("is loud about a field or an argument that it lacks", async () => {
    await ask("homepageUrl");
    await ask('issues(first: 1, filterBy: { assignee: "*" }) { totalCount }');
    expect(github.requests.map(({ status }) => status)).toEqual([400, 400]);
    expect(github.unimplemented.join()).toMatch(/Repository.homepageUrl.*Repository.issues\(filterBy\)/);
  });

  test("shows who did what to an issue and its pull request", async () => {
    const issue = github.addIssue({ labels: ["go"] });
    github.edit(issue, "new", { by: "outsider" });
    const { body } = await openPull({ body: "Fixes #1", draft: true });
    github.commit("main", { "a.txt": "main\n" });
    await graphql(
      `mutation { markPullRequestReadyForReview(input: { pullRequestId: "${body.node_id}" }) { __typename } }`,
    );
    const { data } = await ask(`issue(number: 1) {
      userContentEdits(first: 5) { nodes { editor { login } } }
      timelineItems(itemTypes: [LABELED_EVENT], last: 1) { nodes { ... on LabeledEvent { label { name } } } }
      closedByPullRequestsReferences(first: 1) {
        nodes { isDraft mergeable author { __typename login } files(first: 5) { nodes { path } } }
      }
    }`);
    const author = { __typename: "Bot", login: "github-actions" };
    expect(data.repository.issue).toEqual({
      userContentEdits: { nodes: [{ editor: { login: "outsider" } }, { editor: { login: "maintainer" } }] },
      timelineItems: { nodes: [{ label: { name: "go" } }] },
      closedByPullRequestsReferences: {
        nodes: [{ isDraft: false, mergeable: "CONFLICTING", author, files: { nodes: [{ path: "a.txt" }] } }],
      },
    });
  });
});
