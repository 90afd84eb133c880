import { setImmediate as tick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import type { Site } from "../../src/workspace/site.ts";
import { Spares } from "../../src/workspace/spares.ts";
import { temporary } from "./support.ts";

/** Four spares, on an engine that is still starting the first. */
async function stocked() {
  let answer = () => {};
  const answered = new Promise<void>((resolve) => {
    answer = resolve;
  });
  const discard = vi.fn();
  const folders = [temporary(), temporary(), temporary(), temporary()];
  const view = vi.fn(async () => ({ exchange: () => folders.pop(), standBy: () => answered, discard }));
  const run = new AbortController();
  const spares = new Spares({ signal: run.signal, sandbox: { overlays: true, view } } as unknown as Site);
  spares.stock(["layer"], 4);
  await tick();
  return { spares, view, discard, run, answer };
}

test("spares that are cleared before their turn are never started", async () => {
  const { spares, view, discard, answer } = await stocked();
  const clearing = spares.clear();
  answer();
  await clearing;
  expect([view.mock.calls.length, discard.mock.calls.length]).toEqual([1, 1]);
});

test("no more spares are started once the run is told to stop", async () => {
  const { spares, view, run, answer } = await stocked();
  run.abort(new Error("cancelled"));
  answer();
  await spares.take(["layer"], []);
  await expect(spares.take(["layer"], [])).rejects.toThrow("cancelled");
  expect(view).toHaveBeenCalledOnce();
});
