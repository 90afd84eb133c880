import { rollUp } from "../../src/health/roll-up.ts";
import { EMPTY_LEDGER, type Ledger } from "../../src/task/ledger.ts";
import { startGitHub } from "../rig/github/index.ts";
import { CLI } from "../rig/product.ts";
import { contractText, LABEL, SAMPLE } from "../rig/sample.ts";
import { inFolder, peakMemory, type Row, repeated, seconds, timed } from "./measure.ts";

const DAY_MS = 86_400_000;

/** Seven runs and three merged tasks a day, as a run would have rolled them up. */
function history(days: number): Ledger {
  const now = Date.now();
  const ago = (count: number, perDay: number) =>
    Array.from({ length: count * perDay }, (_, n) => now - (count - n / perDay) * DAY_MS);
  const sha = (n: number) => n.toString(16).padStart(40, "a");
  const tasks = ago(days, 3).map((at, n) => ({
    id: `issue-${1_000_000 + n}-abcdef`,
    goal: "backlog",
    title: `Mend the thing that was broken, number ${n}`,
    issue: { number: 1_000_000 + n, labelledAt: at },
    ...{ startedAt: at, settledAt: at, reviewableAt: at, acceptanceSeconds: 90, closed: { at, merged: true } },
    progress: { at: "settled" as const, base: sha(n), head: sha(n + 1), outcome: "ready" as const },
    spent: { dollars: 1.5, seconds: 600, turns: 1 },
    ...{ crashes: 0, published: true, pull: 2_000_000 + n, record: sha(n + 2), files: ["src/a.js", "test/a.test.js"] },
  }));
  const runs = ago(days, 7).map((at) => ({
    at,
    seconds: 1,
    result: "nothing-eligible" as const,
    why: "Nothing is eligible: no goal has work waiting.",
  }));
  const spend = Object.fromEntries(
    ago(days, 1).map((at) => [new Date(at).toISOString().slice(0, 10), { backlog: 4.5 }]),
  );
  return { ...rollUp({ ...EMPTY_LEDGER, labels: [LABEL], tasks, runs, spend }, now), litter: [] };
}

const body = (n: number) =>
  `When I open page ${n}, the total is wrong. It was right last week, and \`npm test\` does not catch it.\n\n## Steps\n\n1. Open the cart\n2. Add two items\n\n## Acceptance criteria\n\n- [ ] The total of case ${n} is right\n- [ ] No warning is logged\n`;

function measure(scale: number) {
  return inFolder(async (folder) => {
    const github = await startGitHub({ files: { ...SAMPLE, ".github/nightloop.yml": contractText() } });
    try {
      for (let n = 0; n < 10_000 * scale; n++)
        github.addIssue({ title: `Issue ${n}`, body: body(n), labels: n % 10 === 0 ? [LABEL] : [] });
      github.git(
        "update-ref",
        "refs/nightloop/ledger",
        github.commit("ledger", { "ledger.json": JSON.stringify(history(1095 * scale)) }),
      );
      const options = { env: { ...github.env, NIGHTLOOP_CACHE: folder } };
      const memory = await peakMemory([CLI, "plan"], options);
      const requests = github.requests.length;
      const time = await repeated(3, () => timed([process.execPath, CLI, "plan"], options));
      return {
        memory,
        requests,
        time,
        report: await repeated(3, () => timed([process.execPath, CLI, "report", "--since", "1000d"], options)),
      };
    } finally {
      await github.close();
    }
  });
}

export async function plan(): Promise<Row[]> {
  const [one, ten] = [await measure(1), await measure(10)];
  const figures = ({ time, requests, memory }: typeof one) => `${seconds(time)}, ${requests} requests, ${memory} MB`;
  return [
    {
      what: "`plan`: 10,000 open issues, 1,000 labelled, three years of ledger",
      measured: figures(one),
      target: "2 s, 15 requests, 200 MB",
      met: one.time <= 2 && one.requests <= 15 && one.memory <= 200,
    },
    {
      what: "`plan`: ten times that",
      measured: figures(ten),
      target: "linear",
      met: (["time", "requests", "memory"] as const).every((key) => ten[key] <= 10 * one[key]),
    },
    { what: "`report` on the same two", measured: `${seconds(one.report)}, ${seconds(ten.report)}` },
  ];
}
