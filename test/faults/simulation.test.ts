import { expect, test } from "vitest";
import { simulate } from "./simulation/index.ts";

test("the promises hold in histories with four workers, mishaps and people", { timeout: 300_000 }, async () => {
  const { failures, ready, parked } = await simulate({ count: 300 });
  expect(failures.join("\n\n")).toBe("");
  // A simulation in which nothing gets done would keep every promise too.
  expect(Math.min(ready, parked)).toBeGreaterThan(100);
});
