import type { Contract } from "../contract/schema.ts";
import { type Ledger, withNotes } from "../task/ledger.ts";
import { commentMarker, isOurs } from "../task/marker.ts";
import type { Comment, Snapshot } from "../task/snapshot.ts";
import { commandedPause, pauseHold } from "./limits.ts";
import { type Request, readComment } from "./requests.ts";

/** The commands on the status issue that have not been dealt with, whoever gave them. */
export function unheardCommands({ status }: Snapshot, ledger: Ledger): Request[] {
  const comments = status?.comments ?? [];
  const beganAt =
    Object.keys(ledger.olderRuns)
      .map(Date.parse)
      .sort((a, b) => a - b)[0] ?? ledger.runs[0]?.at;
  // A reply outlives a lost ledger, and shows as well as the ledger does that its command was obeyed. Under a personal
  // token ours look like anyone's, so a person's counts only for a command that this ledger is too young to know.
  const isAnswered = ({ id, at }: Comment): boolean =>
    ledger.heard.includes(id) ||
    comments.some(
      ({ author, body }) => body.startsWith(commentMarker(id)) && (author === undefined || at < (beganAt ?? at + 1)),
    );
  return comments
    .filter(({ author, body }) => author !== undefined && !isOurs(body) && /\/nightloop/i.test(body))
    .filter((comment) => !isAnswered(comment))
    .map(readComment)
    .filter(({ kind }) => kind !== "reply");
}

/** The ledger after a writer's command on the status issue, and what to tell them. */
export function obey(
  { id, kind, text, author = "" }: Request,
  contract: Contract,
  before: Ledger,
  now: number,
  snapshot: Pick<Snapshot, "contract"> = { contract: undefined },
): { ledger: Ledger; reply: string } {
  const ledger = { ...before, heard: [...before.heard, id] };
  const names = Object.keys(contract.goals);
  const word = /[\w-]+/.exec(text)?.[0].toLowerCase();
  const name = word === undefined && names.length === 1 ? names[0] : names.find((each) => each.toLowerCase() === word);
  const goal = contract.goals[name ?? ""];
  if (name === undefined || !goal || (kind !== "pause" && kind !== "resume")) {
    const reply = `Here the commands are \`/nightloop pause <goal>\` and \`/nightloop resume <goal>\`, and the goals are ${names.map((each) => `\`${each}\``).join(", ")}. The others go on a pull request.`;
    return { ledger, reply };
  }
  if (kind === "pause")
    return { ledger: withNotes(ledger, name, { paused: { by: author } }), reply: `The goal \`${name}\` is paused.` };
  // The person may know that the provider's limit has been raised.
  const unpaused = { ...withNotes(ledger, name, { paused: undefined }), limitedUntil: undefined };
  // Undoing a pause asks for nothing more, unless the goal would have been paused anyway.
  if (commandedPause(name, ledger) && !pauseHold(name, goal, unpaused, snapshot))
    return { ledger: unpaused, reply: `The goal \`${name}\` is no longer paused.` };
  const again = goal.task === undefined ? "" : " What was flagged or declined will be offered again.";
  return {
    ledger: withNotes(unpaused, name, { askedAt: now, complete: undefined }),
    reply: `The goal \`${name}\` is resumed.${again}`,
  };
}
