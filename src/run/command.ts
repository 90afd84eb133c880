import { Unanswered } from "../github/client.ts";
import { obey } from "../plan/commands.ts";
import type { Request } from "../plan/requests.ts";
import { commentMarker } from "../task/marker.ts";
import { changeLedger } from "./change-ledger.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";

/** Carries out a command from the status issue, if no other run has, and says so there. */
export async function obeyCommand(
  { store, github, say }: Loop,
  seen: Observation,
  command: Request,
): Promise<"done" | "lost"> {
  let reply = "";
  const ledger = await changeLedger(store, (stored) => {
    if (stored.heard.includes(command.id)) return undefined;
    const obeyed = obey(command, { ...seen, ledger: seen.catchUp(stored), now: Date.now() });
    reply = obeyed.reply;
    return obeyed.ledger;
  });
  if (!ledger || !seen.snapshot.status) return "lost";
  await github.comment(seen.snapshot.status.number, `${commentMarker(command.id)}\n${reply}`).catch((error) => {
    if (!(error instanceof Unanswered)) throw error;
    // The command stands, and the issue's own text will show as much.
    say(`Warning: A reply on the status issue may not have been posted. ${error.message}`);
  });
  return "done";
}
