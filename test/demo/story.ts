import type { Script } from "../rig/model.ts";
import { contractText, FIX, LABEL, report } from "../rig/sample.ts";
import { APP, criteriaOf, HALF_FIX, NO_WARNING, REST_OF_FIX, SHOP, writeChecks } from "../rig/shop.ts";

export const FILES = {
  ...SHOP,
  ".github/nightloop.yml": contractText({ agent: "claude", "review-cap": 2, app: APP, goal: { verify: "npm test" } }),
};

const COUNTS = `node --input-type=module <<'END'
import assert from "node:assert/strict";
import { total } from "./src/cart.js";
assert.equal(total([{ price: 2, quantity: 3 }]), 6);
END`;

/** The commands that the model gives to the agent, and to the verifier. */
const STORIES = [
  {
    title: "The total ignores quantities",
    criterion: "Three items at 2 each total 6",
    agent: [
      FIX,
      "npm test",
      report({ summary: "`total` added each price once. It now multiplies by the quantity, which defaults to 1." }),
    ],
    verifier: [writeChecks({ "1.sh": COUNTS })],
  },
  {
    title: "The cart page warns about a missing currency",
    criterion: "The cart page logs no warning",
    agent: [HALF_FIX, "npm test", report({ summary: "`row` now passes the currency on. The warning is gone." })],
    verifier: [writeChecks({ "1.mjs": NO_WARNING })],
  },
  { title: "Round totals to whole pence", criterion: "0.1 and 0.2 total 0.3", agent: [], verifier: [] },
];

export const ISSUES = STORIES.map(({ title, criterion }) => ({ title, body: criteriaOf(criterion), labels: [LABEL] }));

export const GUIDANCE = "The total still warns.";
const TRUE_FIX = `${REST_OF_FIX}\n${report({ summary: "`row` and `footer` now both pass the currency on." })}`;

export const script: Script = ({ prompt, step, results }) => {
  const story = STORIES.find(({ title }) => prompt.includes(title));
  if (prompt.includes(GUIDANCE))
    return results.at(-1)?.includes("mended") ? { say: "Finished." } : { run: `${TRUE_FIX}\necho mended` };
  const run = story?.[prompt.includes("independent verifier") ? "verifier" : "agent"][step];
  return run ? { run } : { say: "Finished." };
};
