// One task's whole life through the real bundle, for the tests that cut it short.
import type { Ledger } from "../../src/task/ledger.ts";
import type { Notes } from "../../src/task/record.ts";
import type { GitHub } from "../rig/github/index.ts";

/** A shell command that makes one model request, by which the scripted model can count who ran. */
export function askModel(who: string) {
  const body = JSON.stringify({
    model: "claude-sonnet-4-5",
    max_tokens: 9,
    messages: [{ role: "user", content: who }],
  });
  return `node -e 'fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", body: process.argv[1] }).then((reply) => reply.text()).then(console.log)' '${body}'`;
}

/** What the verifier does: its script passes only once quantities count. */
export const WRITE_CHECK = `echo 'grep -q quantity src/cart.js' > "$NIGHTLOOP_CHECKS/1.sh"`;

/** The commits that a ref, or any ref beneath a folder, was moved to, in order. */
export function pushedTo(github: GitHub, prefix: string) {
  return github.pushes
    .filter(({ accepted }) => accepted)
    .flatMap(({ updates }) => updates.filter(({ ref }) => ref.startsWith(prefix)).map(({ to }) => to));
}

export function everyLedger(github: GitHub): Ledger[] {
  return pushedTo(github, "refs/nightloop/ledger").map((sha) => JSON.parse(github.git("show", `${sha}:ledger.json`)));
}

export function everyRecord(github: GitHub): Notes[] {
  return pushedTo(github, "refs/nightloop/tasks/").map((sha) => JSON.parse(github.git("show", `${sha}:notes.json`)));
}
