import { ACTION } from "./action-name.ts";
import type { Step } from "./projects/project.ts";

export const KEY_SECRET = "ANTHROPIC_API_KEY";

export function loopWorkflow(steps: Step[], timezone: string): string {
  return `name: nightloop
on:
  schedule: [{ cron: "17 0-6 * * 1-5", timezone: ${timezone} }]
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
${steps.map((lines) => `      - ${lines.join("\n        ")}\n`).join("")}      - uses: ${ACTION}
        with:
          api-key: \${{ secrets.${KEY_SECRET} }}
          heartbeat-url: \${{ secrets.HEARTBEAT_URL }}
`;
}

export function watchdogWorkflow(timezone: string): string {
  return `# Opens an issue when a run of nightloop was due and none came. It reads the loop's schedule by itself.
name: nightloop watchdog
on:
  schedule: [{ cron: "43 8,16 * * *", timezone: ${timezone} }]
  workflow_dispatch:
permissions: {}
jobs:
  watch:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    concurrency: nightloop-watchdog
    permissions: { contents: read, issues: write }
    steps:
      - uses: ${ACTION}
        with: { mode: watch }
`;
}
