import type { Script } from "../rig/model.ts";
import { BREAK, contractText, FIX, LABEL, report, SAMPLE } from "../rig/sample.ts";

export const FILES = {
  ...SAMPLE,
  ".github/nightloop.yml": contractText({ agent: "claude", "review-cap": 2, goal: { verify: "npm test" } }),
};

const STORIES = [
  {
    title: "The total ignores quantities",
    criterion: "Three items at 2 each total 6",
    steps: [
      "cat src/cart.js",
      FIX,
      "npm test",
      report({ summary: "`total` added each price once. It now multiplies by the quantity, which defaults to 1." }),
    ],
  },
  {
    title: "Show refunds as negative amounts",
    criterion: "A refund lowers the total",
    steps: [BREAK, report({ summary: "Refunds are now subtracted. All tests pass." })],
  },
  { title: "Round totals to whole pence", criterion: "0.1 and 0.2 total 0.3", steps: [] },
];

export const ISSUES = STORIES.map(({ title, criterion }) => ({
  title,
  body: `## Acceptance criteria\n\n- [ ] ${criterion}\n`,
  labels: [LABEL],
}));

export const script: Script = ({ prompt, step }) => {
  const run = STORIES.find(({ title }) => prompt.includes(title))?.steps[step];
  return run ? { run } : { say: "Finished." };
};
