import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runWorkflow } from "./act.ts";
import { type GitHub, startGitHub } from "./github/index.ts";
import { has } from "./tools.ts";

const WORKFLOW = `
name: nightloop
on:
  schedule: [{ cron: "17 0-6 * * 1-5", timezone: Europe/London }]
  workflow_dispatch:
  issue_comment: { types: [created] }
permissions: {}
jobs:
  night:
    if: github.event_name != 'issue_comment' || startsWith(github.event.comment.body, '/nightloop')
    runs-on: ubuntu-24.04
    concurrency: nightloop
    permissions: { contents: write, issues: write, pull-requests: write, statuses: write }
    steps:
      - uses: OWNER/nightloop@v1
        with:
          api-key: \${{ secrets.ANTHROPIC_API_KEY }}
          heartbeat-url: \${{ secrets.HEARTBEAT_URL }}
`;

const ACTION = `
name: probe
description: Opens an issue, and leaves a summary and a log.
inputs:
  api-key: { description: key }
  heartbeat-url: { description: url }
  github-token: { description: token, default: "\${{ github.token }}" }
runs:
  using: composite
  steps:
    - shell: bash
      env: { KEY: "\${{ inputs.api-key }}", TOKEN: "\${{ inputs.github-token }}" }
      run: |
        node "$GITHUB_ACTION_PATH/dist/probe.mjs"
        printf '# Night\\nquiet\\n' >> "$GITHUB_STEP_SUMMARY"
        mkdir -p "$RUNNER_TEMP/logs/1" && ls "$GITHUB_ACTION_PATH" > "$RUNNER_TEMP/logs/1/log.txt"
        exit "\${CODE:-0}"
    - if: always()
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with: { name: logs, path: "\${{ runner.temp }}/logs" }
`;

const PROBE = `
const { GITHUB_API_URL, GITHUB_REPOSITORY, TOKEN } = process.env;
await fetch(GITHUB_API_URL + "/repos/" + GITHUB_REPOSITORY + "/issues", {
  method: "POST",
  headers: { authorization: "token " + TOKEN },
  body: JSON.stringify({ title: "Probe", body: JSON.stringify(process.env) }),
});
`;

describe.skipIf(!has("act") || !has("bwrap"))("act", () => {
  let github: GitHub;
  let actionPath: string;

  beforeAll(async () => {
    github = await startGitHub();
    actionPath = mkdtempSync(join(tmpdir(), "nightloop-probe-"));
    mkdirSync(join(actionPath, "dist"));
    const files = { "action.yml": ACTION, "dist/probe.mjs": PROBE, "package.json": "{}" };
    for (const [path, text] of Object.entries(files)) writeFileSync(join(actionPath, path), text);
  });

  afterAll(async () => {
    rmSync(actionPath, { recursive: true, force: true });
    await github.close();
  });

  test("runs a scheduled workflow against the stand-in, in a cleared environment", async () => {
    const result = await runWorkflow({
      workflow: WORKFLOW,
      github,
      actionPath,
      secrets: { ANTHROPIC_API_KEY: "k-123" },
    });
    expect(result, result.output).toMatchObject({ code: 0, summary: "# Night\nquiet\n" });
    expect(result.artifacts).toEqual({ logs: { "1/log.txt": "action.yml\ndist\n" } });
    const { GITHUB_TOKEN, ...server } = github.env;
    const env = JSON.parse(github.issues.at(-1)?.body ?? "");
    expect(env).toMatchObject({ ...server, KEY: "k-123", GITHUB_SHA: github.git("rev-parse", "main") });
    expect(Object.keys(env)).not.toContain("VITEST");
  });

  test("keeps the summary and the artifact of a failed run", async () => {
    const payload = { comment: { body: "/nightloop resume" } };
    const run = { workflow: WORKFLOW, github, actionPath, event: "issue_comment", payload, env: { CODE: "3" } };
    expect(await runWorkflow(run)).toMatchObject({ code: 1, summary: "# Night\nquiet\n", artifacts: { logs: {} } });
  });

  test("refuses a second artifact of the same name", async () => {
    const workflow = `${WORKFLOW}      - uses: OWNER/nightloop@v1\n`;
    const result = await runWorkflow({ workflow, github, actionPath });
    expect(result).toMatchObject({ code: 1, output: expect.stringContaining("already exists") });
  });

  test("refuses an action that act would download", async () => {
    const workflow = `${WORKFLOW}      - uses: actions/checkout@v7\n`;
    await expect(runWorkflow({ workflow, github, actionPath })).rejects.toThrow("No stand-in for actions/checkout@v7");
  });
});
