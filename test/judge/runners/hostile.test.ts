import fc from "fast-check";
import { expect, it } from "vitest";
import { failedToLoad, readTally } from "../../../src/judge/runners/read.ts";
import { FIXTURES } from "./fixtures.ts";

const samples = [...FIXTURES.values()];
const piece = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom(...samples),
  fc
    .tuple(fc.constantFrom(...samples), fc.nat(2000), fc.nat(2000))
    .map(([text, from, n]) => text.slice(from, from + n)),
  fc.constantFrom(...samples).map((text) => text.replace(/\d+/g, "9".repeat(400))),
);
const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));

it("never throws, and gives only sound counts", () => {
  fc.assert(
    fc.property(text, fc.array(piece, { maxLength: 2 }), (output, junit) => {
      failedToLoad(output, junit);
      const tally = readTally(output, junit);
      if (!tally) return;
      const { passed, failed, skipped, tests, named, unit } = tally;
      for (const n of [passed, failed, skipped]) expect(Number.isSafeInteger(n) && n >= 0).toBe(true);
      if (named && unit === "tests") expect(tests).toHaveLength(passed + failed + skipped);
    }),
    { seed: 20, numRuns: 500 },
  );
});
