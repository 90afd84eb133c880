// Set-up for tests that follow a goal over several runs.
import { expect } from "vitest";
import type { Ledger } from "../../src/task/ledger.ts";
import type { Pull } from "./github/index.ts";
import type { Env } from "./product.ts";
import type { Terms } from "./sample.ts";
import { CONTRACT, contractWith, world } from "./world.ts";

/** Shows its prompt, then runs the last fenced `agent` block in it, which is a request's if there is one. */
const ECHOING_AGENT = `cat > /tmp/prompt; sed 's/^/> /' /tmp/prompt
awk '/^~~~agent$/ { script = ""; on = 1; next } /^~~~$/ { on = 0 } on { script = script $0 "\\n" } END { printf "%s", script }' /tmp/prompt > /tmp/script
. /tmp/script`;

export const fenced = (script: string) => `\n~~~agent\n${script}\n~~~\n`;

/** Runs the script once for each item in the prompt, with `$item` set. */
export function forEachItem(script: string) {
  return `sed -n '/^Work on these items/,/^$/s/^- //p' /tmp/prompt | while IFS= read -r item; do\n${script}\ndone`;
}

export async function nights(terms: Terms = {}, files: Record<string, string> = {}) {
  const usual = { agent: { command: ECHOING_AGENT }, acceptance: false };
  const made = await world({ ...usual, ...terms }, files);
  const { github } = made;
  return {
    ...made,
    /** A run that must succeed. `prompt` is all that the echoing agent was told in it. */
    async night(env?: Env) {
      const result = await made.run(env);
      expect(result.code, result.output).toBe(0);
      const prompt = [...result.output.matchAll(/^ {2}\| > ?(.*)$/gm)].map((match) => match[1]).join("\n");
      return { ...result, prompt };
    },
    amend: (changed: Terms) => github.commit("main", { [CONTRACT]: contractWith({ ...usual, ...terms, ...changed }) }),
    replies: (pull: Pull) =>
      pull.comments
        .filter(({ body }) => body.startsWith("<!-- nightloop"))
        .map(({ body }) => body.replace(/^.*\n/, "")),
    commits: (pull: Pull) => github.git("log", "--first-parent", "--format=%s", `main..${pull.headSha}`).split("\n"),
    file: (pull: Pull, path: string) => github.git("show", `${pull.headSha}:${path}`),
    /** Stands in for time passing. */
    editLedger(edit: (ledger: Ledger) => void) {
      const ledger = made.ledger();
      edit(ledger);
      github.git(
        "update-ref",
        "refs/nightloop/ledger",
        github.commit("edited", { "ledger.json": JSON.stringify(ledger) }),
      );
      github.deleteBranch("edited");
    },
  };
}
