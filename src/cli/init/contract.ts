import { stringify } from "yaml";
import { SCHEMA_URL } from "./action-name.ts";
import type { Survey } from "./survey.ts";

export const GOAL = "backlog";
export const LABEL = "ready-for-agent";

function scalar(text: string): string {
  return stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();
}

function list(values: string[]): string {
  return values.map((value) => `\n      - ${scalar(value)}`).join("");
}

export function contractText({ setup, verify, scope }: Survey): string {
  return `# yaml-language-server: $schema=${SCHEMA_URL}
# nightloop reads this from the default branch. Check it with \`nightloop validate\`.
agent: claude
${setup.length > 0 ? `setup: ${scalar(setup.join(" && "))}` : "# setup: the command that installs dependencies"}
review-cap: 3 # no new work while this many of its pull requests are open
budget: { minutes: 45, dollars: 10, daily-dollars: 50 }
# app: { start: npm run dev, url: "http://localhost:3000" } # to check criteria in a browser
goals:
  ${GOAL}:
    issues: ${LABEL}
    verify:${verify.length === 1 ? ` ${scalar(verify.join())}` : list(verify)}
    # What the agent may change. A manifest, a lockfile or test settings count only if named here in full.
    scope:${list(scope)}
    stop: The issue's acceptance criteria hold.
    pause: { failures: 3 }
`;
}
