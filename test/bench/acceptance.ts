import { startGitHub } from "../rig/github/index.ts";
import { startModel } from "../rig/model.ts";
import { CLI, cacheIn, DUMMY_KEY } from "../rig/product.ts";
import { contractText, issueBody, LABEL } from "../rig/sample.ts";
import { APP, criteriaOf, inBrowser, NO_WARNING, SHOP, TRUE_FIX, writeChecks } from "../rig/shop.ts";
import { has } from "../rig/tools.ts";
import { inFolder, median, type Row, type Section, seconds, timed } from "./measure.ts";

const NUMBERS = [1, 2, 3, 4, 5, 6];
const WAITING = inBrowser("await page.goto(url);\n  await page.waitForTimeout(2000);");
/** Naming any service makes checks take turns. Nothing connects to this one. */
const ONE_BY_ONE = { ports: [54_321] };

/** Makes a ready PR with six copies of the script, then times the runs that judge a person's pushes to it. */
function replay(script: string, sandbox: object, pushes: number) {
  return inFolder(async (folder) => {
    const checks = writeChecks(Object.fromEntries(NUMBERS.map((n) => [`${n}.mjs`, script])));
    const contract = contractText({ app: APP, acceptance: { agent: "claude" }, sandbox });
    const [github, model] = await Promise.all([
      startGitHub({ files: { ...SHOP, ".github/nightloop.yml": contract } }),
      startModel(({ step }) => (step === 0 ? { run: checks } : { say: "Done." }), { key: DUMMY_KEY }),
    ]);
    try {
      const criteria = criteriaOf(...NUMBERS.map((n) => `Thing ${n} holds`));
      github.addIssue({ body: issueBody(TRUE_FIX, { criteria }), labels: [LABEL] });
      const env = {
        ...github.env,
        NIGHTLOOP_CACHE: cacheIn(folder),
        NIGHTLOOP_API_KEY: DUMMY_KEY,
        NIGHTLOOP_BASE_URL: model.url,
      };
      const run = () => timed([process.execPath, CLI, "run"], { env });
      await run();
      model.requests.length = 0;
      const [pull] = github.pulls;
      const [whole, scripts]: number[][] = [[], []];
      while (whole.length < pushes) {
        const head = github.commit(pull.head, { "README.md": `# shop ${whole.length}\n` });
        const { seconds: time, output } = await run();
        if (pull.draft || !pull.body.includes(head.slice(0, 7))) throw new Error(`The replay failed:\n${output}`);
        const { record } = JSON.parse(github.git("show", "refs/nightloop/ledger:ledger.json")).tasks[0];
        whole.push(time);
        scripts.push(JSON.parse(github.git("show", `${record}:notes.json`)).judged.evidence.acceptance.seconds);
      }
      return { whole: median(whole), scripts: median(scripts), requests: model.requests.length };
    } finally {
      await Promise.all([github.close(), model.close()]);
    }
  });
}

export const acceptance: Section = async () => {
  const rows: Row[] = [];
  for (const engine of [...(has("bwrap") ? ["bubblewrap"] : []), ...(has("docker") ? ["docker"] : [])]) {
    const { whole, requests } = await replay(NO_WARNING, { engine }, 3);
    const together = (await replay(WAITING, { engine }, 1)).scripts;
    const apart = (await replay(WAITING, { engine, ...ONE_BY_ONE }, 1)).scripts;
    rows.push(
      {
        what: `A whole run that replays six browser criteria on a new head, on ${engine}`,
        measured: `${seconds(whole)}, ${requests} model requests`,
        target: "under 15 s, none",
        met: whole < 15 && requests === 0,
      },
      {
        what: `Six browser checks that each wait 2 s, side by side and one by one, on ${engine}`,
        measured: `${seconds(together)} and ${seconds(apart)}`,
        target: "at most half",
        met: together <= apart / 2,
      },
    );
  }
  return rows;
};
