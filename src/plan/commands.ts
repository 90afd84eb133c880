import { type Ledger, withNotes } from "../task/ledger.ts";
import { commentMarker, isOurs } from "../task/marker.ts";
import type { Comment, Snapshot } from "../task/snapshot.ts";
import type { Task } from "../task/task.ts";
import { type Facts, pullOf } from "./facts.ts";
import { commandedPause, pauseHold } from "./pauses.ts";
import { type Request, readComment, unheardOn } from "./requests.ts";

/** The commands on the status issue that have not been dealt with, whoever gave them. */
export function unheardCommands({ status }: Snapshot, ledger: Ledger): Request[] {
  const comments = status?.comments ?? [];
  const [firstDay] = Object.keys(ledger.olderRuns).sort();
  const beganAt = firstDay === undefined ? ledger.runs[0]?.at : Date.parse(firstDay);
  const predatesLedger = (at: number): boolean => beganAt === undefined || at < beganAt;
  // A reply outlives a lost ledger, and shows as well as the ledger does that its command was obeyed. Under a personal
  // token ours look like anyone's, so a person's counts only for a command that this ledger is too young to know.
  const isAnswered = ({ id, at }: Comment): boolean =>
    ledger.heard.includes(id) ||
    comments.some(
      ({ author, body }) => body.startsWith(commentMarker(id)) && (author === undefined || predatesLedger(at)),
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
  { contract, snapshot, ledger: before, now }: Facts,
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

/** The unheard commands to pause a running task's goal, whoever gave them. The run that one starts is queued behind this. */
export function pausesOn(task: Task, facts: Facts): Request[] {
  const pull = pullOf(task, facts.snapshot);
  const onStatus = unheardCommands(facts.snapshot, facts.ledger).filter((command) =>
    commandedPause(task.goal, obey(command, facts).ledger),
  );
  return [...onStatus, ...(pull ? unheardOn(task, pull) : [])].filter(({ kind }) => kind === "pause");
}
