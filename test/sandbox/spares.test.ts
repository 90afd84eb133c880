import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import type { Site } from "../../src/workspace/site.ts";
import { Spares } from "../../src/workspace/spares.ts";
import { has } from "../rig/tools.ts";
import { open } from "./support.ts";

/** Four spares, of which the first is still starting. */
async function stocked() {
  const { sandbox } = await open({ engine: "docker" });
  const view = vi.spyOn(sandbox, "view");
  const run = new AbortController();
  const spares = new Spares({ signal: run.signal, sandbox } as Site);
  spares.stock([], 4);
  await tick();
  return { spares, view, run };
}

describe.skipIf(!has("docker"))("spares", () => {
  test("that are cleared before their turn are never started", async () => {
    const { spares, view } = await stocked();
    await spares.clear();
    expect(view).toHaveBeenCalledOnce();
  });

  test("stop being started once the run is told to stop", async () => {
    const { spares, view, run } = await stocked();
    run.abort(new Error("cancelled"));
    await spares.take([], []);
    await expect(spares.take([], [])).rejects.toThrow("cancelled");
    expect(view).toHaveBeenCalledOnce();
  });
});
