import { obstacles } from "./access.ts";
import { type Client, type Connection, openClient } from "./client.ts";
import { blockerStates, canWrite, mergeBase } from "./lookups.ts";
import { comment, editIssue, openIssue } from "./notices.ts";
import { observe } from "./observe.ts";
import { addLabels, ensurePull, readPull, removeLabel, setBody, setDraft, setStatus } from "./pulls.ts";
import { committedAt, readWatched } from "./watch.ts";

const CALLS = {
  observe,
  canWrite,
  blockerStates,
  mergeBase,
  readPull,
  ensurePull,
  setBody,
  addLabels,
  removeLabel,
  setStatus,
  setDraft,
  comment,
  obstacles,
  openIssue,
  editIssue,
  readWatched,
  committedAt,
};

type Bound<Call> = Call extends (client: Client, ...args: infer Args) => infer Result
  ? (...args: Args) => Result
  : never;

/** All that nightloop asks of GitHub's API, in its own types. */
export type GitHub = { [Name in keyof typeof CALLS]: Bound<(typeof CALLS)[Name]> };

export function openGitHub(connection: Connection, signal: AbortSignal, say: (text: string) => void): GitHub {
  const client = openClient(connection, signal, say);
  const calls: [string, (client: Client, ...args: never[]) => unknown][] = Object.entries(CALLS);
  return Object.fromEntries(calls.map(([name, call]) => [name, call.bind(undefined, client)])) as GitHub;
}
