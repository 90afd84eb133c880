import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** These use up the process limit, which all of a root runner's sandboxes share, so nothing may run beside them. */
const GREEDY = ["test/faults/greed.test.ts", "test/sandbox/limits.test.ts"];
const limits = { testTimeout: 180_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: ["test/rig/global-setup.ts"],
    projects: [
      {
        test: {
          ...limits,
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: GREEDY,
          // The tests mostly wait for other processes.
          maxWorkers: availableParallelism() + 1,
        },
      },
      { test: { ...limits, name: "greedy", include: GREEDY, maxWorkers: 1, sequence: { groupOrder: 1 } } },
    ],
  },
});
