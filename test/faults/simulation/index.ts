import { join } from "node:path";
import { build } from "esbuild";
import { inFolder } from "../../bench/measure.ts";
import { ROOT, writeFiles } from "../../rig/product.ts";
import { run } from "../../rig/tools.ts";
import { SCRIPTS } from "./workshop.ts";

export type Tally = { histories: number; runs: number; ready: number; parked: number; failures: string[] };

/**
 * Plays the histories with seeds from `first`, shared among processes. They are processes because the simulation takes
 * over the clock, and bundled because loading a module takes real time.
 */
export function simulate({ first = 1, count = 1, processes = 1 }): Promise<Tally> {
  return inFolder(async (folder) => {
    const outfile = join(folder, "simulation.mjs");
    writeFiles(folder, { [`${SCRIPTS}/1.sh`]: "check\n" });
    await build({
      ...{ absWorkingDir: ROOT, entryPoints: ["test/faults/simulation/main.ts"], outfile },
      ...{ bundle: true, platform: "node", format: "esm", mainFields: ["module", "main"] },
      alias: { "@secretlint/profiler": "./src/secrets/no-profiler.ts" },
      banner: { js: 'import{createRequire as requireAt}from"node:module";const require=requireAt(import.meta.url);' },
    });
    const share = Math.ceil(count / processes);
    const tallies: Tally[] = await Promise.all(
      Array.from({ length: processes }, async (_, at) => {
        const range = [first + at * share, Math.min(share, count - at * share)].map(String);
        return JSON.parse((await run(process.execPath, [outfile, ...range], { maxBuffer: 1 << 26 })).stdout);
      }),
    );
    const sum = (key: Exclude<keyof Tally, "failures">) => tallies.reduce((total, tally) => total + tally[key], 0);
    const failures = tallies.flatMap((tally) => tally.failures);
    return { histories: sum("histories"), runs: sum("runs"), ready: sum("ready"), parked: sum("parked"), failures };
  });
}
