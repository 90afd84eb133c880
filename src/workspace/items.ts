import { type Goal, MOST_ITEMS } from "../contract/schema.ts";
import { Fault } from "../task/fault.ts";
import type { Sha } from "../task/task.ts";
import { plural, tail } from "../task/words.ts";
import { describeExit, succeeded } from "./job.ts";
import { adviceOn } from "./prepare.ts";
import type { Workspace } from "./workspace.ts";

const TIMEOUT_MS = 15 * 60_000;
const LONGEST_ITEM = 1000;

/** The goal's whole list on this base, or nothing if it has none. A list that cannot be had is never an empty one. */
export async function listItems(
  open: () => Promise<Workspace>,
  base: Sha,
  name: string,
  { items }: Goal,
): Promise<string[] | undefined> {
  if (items === undefined || Array.isArray(items)) return items;
  const workspace = await open();
  const { log, signal } = workspace.site;
  const found: string[] = [];
  const tooMuch = new AbortController();
  let complaints = "";
  const run = await workspace.execute(base, base, {
    job: { run: { command: items.from, env: {} } },
    timeoutMs: TIMEOUT_MS,
    signal: AbortSignal.any([signal, tooMuch.signal]),
    onLine: (line, stream) => {
      if (stream === "stderr") complaints = tail(`${complaints}${line}\n`, 2000);
      else if (found.length === MOST_ITEMS && line.trim()) tooMuch.abort(`more than ${plural(MOST_ITEMS, "item")}`);
      else if (line.length > LONGEST_ITEM || line.includes("\0"))
        tooMuch.abort(`a line that is not text of at most ${LONGEST_ITEM} characters`);
      else if (line.trim()) found.push(line.trim());
    },
    collect: async () => undefined,
  });
  signal.throwIfAborted();
  if (tooMuch.signal.aborted) {
    throw new Fault(`items.from of the goal ${name} printed ${tooMuch.signal.reason}.`, {
      remedy: "Make it print a shorter list, with one item on each line.",
    });
  }
  if (!succeeded(run.exit)) {
    throw new Fault(
      `items.from of the goal ${name} failed (${describeExit(run.exit, TIMEOUT_MS)}): ${items.from}\n${complaints}`.trim(),
      {
        remedy:
          adviceOn(workspace.site, run) ??
          "It must exit 0, even when nothing is left. grep exits 1 when it finds nothing, so write: grep … || [ $? = 1 ]",
      },
    );
  }
  log.say(`items.from lists ${plural(found.length, "item")}.`);
  return found;
}
