import type { Contract } from "../contract/schema.ts";
import { type Ledger, withNotes } from "../task/ledger.ts";
import { commentMarker, isOurs } from "../task/marker.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { commandedPause } from "./limits.ts";
import { type Request, readComment } from "./requests.ts";

/** The commands on the status issue that have not been dealt with, whoever gave them. */
export function unheardCommands({ status }: Snapshot, ledger: Ledger): Request[] {
  const comments = status?.comments ?? [];
  // A reply outlives a lost ledger, and shows as well as the ledger does that its command was obeyed.
  const isAnswered = (id: string): boolean =>
    ledger.heard.includes(id) || comments.some(({ body }) => body.startsWith(commentMarker(id)));
  return comments
    .filter(
      ({ id, author, body }) => author !== undefined && !isOurs(body) && /\/nightloop/i.test(body) && !isAnswered(id),
    )
    .map(readComment)
    .filter(({ kind }) => kind !== "reply");
}

/** The ledger after a writer's command on the status issue, and what to tell them. */
export function obey(
  { id, kind, text, author = "" }: Request,
  contract: Contract,
  before: Ledger,
  now: number,
): { ledger: Ledger; reply: string } {
  const ledger = { ...before, heard: [...before.heard, id] };
  const names = Object.keys(contract.goals);
  const word = /[\w-]+/.exec(text)?.[0].toLowerCase();
  const name = word === undefined && names.length === 1 ? names[0] : names.find((each) => each.toLowerCase() === word);
  if (name === undefined || (kind !== "pause" && kind !== "resume")) {
    const reply = `Here the commands are \`/nightloop pause <goal>\` and \`/nightloop resume <goal>\`, and the goals are ${names.map((each) => `\`${each}\``).join(", ")}. The others go on a pull request.`;
    return { ledger, reply };
  }
  if (kind === "pause")
    return { ledger: withNotes(ledger, name, { paused: { by: author } }), reply: `The goal \`${name}\` is paused.` };
  if (commandedPause(name, ledger))
    return {
      ledger: withNotes(ledger, name, { paused: undefined }),
      reply: `The goal \`${name}\` is no longer paused.`,
    };
  const again = contract.goals[name]?.task === undefined ? "" : " What was flagged or declined will be offered again.";
  return {
    ledger: withNotes(ledger, name, { askedAt: now, complete: undefined }),
    reply: `The goal \`${name}\` is resumed.${again}`,
  };
}
