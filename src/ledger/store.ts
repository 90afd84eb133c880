import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { makeCommit } from "../git/commits.ts";
import type { RefUpdate, Refusal, Remote } from "../git/remote.ts";
import { readBlobs } from "../git/trees.ts";
import { Fault } from "../task/fault.ts";
import { EMPTY_LEDGER, LEDGER_VERSION, Ledger } from "../task/ledger.ts";
import type { Sha } from "../task/task.ts";
import { parseStored } from "./stored.ts";

export const LEDGER_REF = "refs/nightloop/ledger";
const FILE = "ledger.json";
const OPERATIONS_KEPT = 100;
const MOST_TRIES = 30;
const MOST_UNANSWERED = 4;

export type Swap =
  | { kind: "swapped"; ledger: Ledger }
  /** The change, shown the latest ledger, no longer wanted to be made. */
  | { kind: "declined" }
  | { kind: "refused"; refusal: Refusal };

export interface LedgerStore {
  /** Nothing, if there is no ledger. */
  read(): Promise<Ledger | undefined>;
  /** Applies `change` to the latest ledger, as often as it takes, and moves the other refs in the same step. */
  swap(change: (ledger: Ledger) => Ledger | undefined, also?: readonly RefUpdate[]): Promise<Swap>;
}

export function gitLedger(remote: Remote): LedgerStore {
  let latest: { commit: Sha; ledger: Ledger } | undefined;

  async function read(): Promise<Ledger | undefined> {
    const commit = await remote.fetchRef(LEDGER_REF);
    if (commit !== latest?.commit) latest = commit === undefined ? undefined : { commit, ledger: await load(commit) };
    return latest?.ledger;
  }

  async function load(commit: Sha): Promise<Ledger> {
    const [file] = await readBlobs(remote.repository, [`${commit}:${FILE}`]).catch(() => []);
    const remedy = `Delete it with \`git push origin :${LEDGER_REF}\`; the next run rebuilds it from the pull requests.`;
    return parseStored(Ledger, LEDGER_VERSION, file, { what: `The ledger at ${LEDGER_REF}`, remedy });
  }

  function write(ledger: Ledger): Promise<Sha> {
    const writes = [{ path: FILE, content: JSON.stringify(ledger) }];
    return makeCommit(remote.repository, { parents: [], message: "nightloop ledger\n", at: Date.now(), writes });
  }

  async function swap(change: (ledger: Ledger) => Ledger | undefined, also: readonly RefUpdate[] = []): Promise<Swap> {
    const operation = randomUUID().slice(0, 13);
    let unanswered = 0;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const before = latest;
      const changed = change(before?.ledger ?? EMPTY_LEDGER);
      if (!changed) return { kind: "declined" };
      const ledger = { ...changed, operations: [...changed.operations.slice(1 - OPERATIONS_KEPT), operation] };
      const commit = await write(ledger);
      const result = await remote.push([{ ref: LEDGER_REF, from: before?.commit, to: commit }, ...also]);
      if (result.kind === "pushed") {
        latest = { commit, ledger };
        return { kind: "swapped", ledger };
      }
      const now = await read();
      if (now?.operations.includes(operation)) return { kind: "swapped", ledger: now };
      // A rival's swap explains any failure, whatever words the remote found for it.
      if (latest?.commit !== before?.commit) {
        await sleep(Math.random() * 100 * tries);
        continue;
      }
      if (result.kind === "refused") return result;
      if (result.kind === "stale") {
        const message = `${result.refs[0]} holds commits that nightloop did not expect.`;
        return { kind: "refused", refusal: { kind: "moved", message } };
      }
      if (++unanswered >= MOST_UNANSWERED)
        throw new Fault(`git could not push to GitHub: ${result.message}`, {
          remedy: "Check that GitHub is up, then run again; saved work resumes.",
        });
      await sleep(250 * 3 ** unanswered);
    }
    throw new Fault(`The ledger changed under ${MOST_TRIES} tries in a row to write it.`, {
      remedy: "Run fewer workers at once.",
    });
  }

  return { read, swap };
}
