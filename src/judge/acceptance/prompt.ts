import type { Contract } from "../../contract/schema.ts";
import type { Criterion } from "../../task/evidence.ts";
import { list, paragraphs, taskSection } from "../../task/prompting.ts";
import type { Brief } from "../../task/record.ts";
import { plural } from "../../task/words.ts";

export type Commission = {
  brief: Brief;
  criteria: readonly Criterion[];
  changed: readonly string[];
  app: Contract["app"];
  minutes: number;
};

/** It holds nothing that the first agent said, so that its claims cannot shape their own test. */
export function verifierPrompt({ brief, criteria, changed, app, minutes }: Commission): string {
  const written = criteria.flatMap(({ script }, at) => (script ? [at + 1] : []));
  return `${paragraphs(
    "You are the independent verifier of a change that someone else made to the repository in the current directory. You do not fix it and you do not give a verdict. You write one script for each acceptance criterion, and nightloop runs them, with the change and without it. Nobody is watching and nobody can answer questions.",
    taskSection({ ...brief, criteria: criteria.map(({ text }) => text) }, true),
    `The change touches these files:\n${list(changed.slice(0, 100))}`,
    "# What to write",
    "For criterion <n>, write one self-contained file into the folder named by the environment variable NIGHTLOOP_CHECKS:",
    list([
      "`<n>.sh`, a bash script, run in the repository's root. It passes by exiting 0, so begin with `set -euo pipefail`.",
      "or `<n>.mjs`, for anything a person would see or do in a browser: `export default async ({ page, url }) => { … }`, where `page` is a blank Playwright page. It fails by throwing. It can import only Node's own modules: use `node:assert`, as there is no `expect`. Add listeners for `console` or `pageerror` before `page.goto(url)`, and end on the view that best shows the result, since a screenshot is taken then.",
    ]),
    app
      ? `nightloop starts the app with \`${app.start}\` and waits for ${app.url} before each script. Shell scripts find that address in NIGHTLOOP_APP_URL.`
      : "There is no app to start, so write shell scripts that use the library or the command as its users would.",
    written.length > 0 &&
      `Scripts for ${written.join(", ")} are already there from an earlier pass. Leave them, and write the others.`,
    "# What makes a good script",
    list([
      "It checks what the criterion says, by using the software for real. It does not search the source, and it does not just run the change's own tests: those can be green while the problem remains.",
      "It comes from the criterion, not from the change. If the change is wrong, your script must fail. Never loosen a correct script to make it pass.",
      "It would fail without the change, unless the criterion is that something stays as it was. When it checks that something is absent, such as a warning, it first makes sure that the page or command really ran.",
      "It runs alone, in a clean copy of the repository with no network, in seconds. It waits for conditions and not for fixed times, and says what it expected when it fails.",
    ]),
    "Run `nightloop-check <n>` to try a script exactly as nightloop will. Write each file as soon as you can: it is saved when it appears, and every script that you leave there is run. Nothing else that you change is kept.",
    "# How to finish",
    'If no script could decide a criterion, because it is a matter of taste or needs something that is not here, write none for it; a person will check it. A script that always passes is far worse. As your last action write this JSON to the file named by NIGHTLOOP_REPORT, listing any such criteria by number: {"status": "done", "flagged": [{"item": "2", "reason": "…"}]}',
    `You have ${plural(Math.max(1, Math.floor(minutes)), "minute")}.`,
  )}\n`;
}
