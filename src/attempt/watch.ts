import { messageOf } from "../task/fault.ts";
import type { Bench } from "../workspace/bench.ts";
import type { Live, Turn, TurnOrder } from "../workspace/turn.ts";
import { withSession } from "./account.ts";
import type { Notebook } from "./notebook.ts";
import type { AttemptOrder } from "./order.ts";

/** A turn can last most of an hour, so while it runs its work is saved, and people are listened to. */
export async function watchedTurn(
  order: AttemptOrder,
  bench: Bench,
  notebook: Notebook,
  turnOrder: TurnOrder,
): Promise<{ turn: Turn; isWithdrawn: boolean }> {
  const startedAt = Date.now();
  const withdrawal = new AbortController();
  let live: Live | undefined;
  let saving: Promise<void> | undefined;

  async function checkpoint(): Promise<void> {
    if (!live?.began()) return;
    await notebook.keep(await bench.capture());
    notebook.note(withSession(notebook.account, live.session()));
    await notebook.save({ dollars: live.dollars(), seconds: (Date.now() - startedAt) / 1000 });
    if (!(await order.isWanted())) withdrawal.abort();
  }

  const timer = setInterval(() => {
    saving ??= checkpoint()
      .catch((error) => order.workspace.site.log.say(`A checkpoint was not saved: ${messageOf(error)}`))
      .finally(() => (saving = undefined));
  }, order.checkpointMs);
  const turn = await bench
    .turn({ ...turnOrder, signal: withdrawal.signal, onStart: (given) => (live = given) })
    .finally(() => {
      clearInterval(timer);
      return saving;
    });
  return { turn, isWithdrawn: withdrawal.signal.aborted };
}
