// `node <bundle> FIRST COUNT` plays the histories with those seeds, and prints a tally as JSON.
import fc from "fast-check";
import { histories, play } from "./history.ts";

const [first, count] = process.argv.slice(2).map(Number);
const tally = { histories: 0, runs: 0, ready: 0, parked: 0, failures: [] as string[] };

const property = fc.asyncProperty(histories, async (history) => {
  const { broken, runs, ledger } = await play(history);
  tally.runs += runs;
  for (const { progress } of ledger.tasks)
    if (progress.at === "settled" && progress.outcome !== "draft") tally[progress.outcome]++;
  return broken === undefined;
});

// One seed for each history, so that any of them can be played again alone.
for (let seed = first; seed < first + count && tally.failures.length === 0; seed++) {
  const { counterexample, errorInstance } = await fc.check(property, { seed, numRuns: 1, unbiased: true });
  tally.histories++;
  if (!counterexample) continue;
  const { broken, story } = await play(counterexample[0]);
  tally.failures.push(
    [`Seed ${seed}: ${broken ?? errorInstance}`, JSON.stringify(counterexample[0]), ...story].join("\n"),
  );
}
console.log(JSON.stringify(tally));
