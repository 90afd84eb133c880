import { availableParallelism } from "node:os";
import { simulate } from "../faults/simulation/index.ts";
import { type Section, seconds } from "./measure.ts";

const HISTORIES = 10_000;

export const simulation: Section = async () => {
  const started = performance.now();
  const processes = availableParallelism();
  const { histories, runs, ready, parked, failures } = await simulate({ count: HISTORIES, processes });
  for (const failure of failures) console.error(failure);
  const count = (number: number) => number.toLocaleString("en");
  return [
    {
      what: "Simulated histories that kept every promise",
      measured: count(histories - failures.length),
      target: count(HISTORIES),
      met: failures.length === 0,
    },
    {
      what: "Runs in them; tasks left ready; tasks left parked",
      measured: [runs, ready, parked].map(count).join("; "),
    },
    { what: `Time, in ${processes} processes`, measured: seconds((performance.now() - started) / 1000) },
  ];
};
