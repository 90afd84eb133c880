import { rmSync } from "node:fs";
import { join } from "node:path";
import { example } from "../rig/docs.ts";
import { startGitHub } from "../rig/github/index.ts";
import { CLI, makeProject, ROOT, writeFiles } from "../rig/product.ts";
import { CRITERIA, contractText, FIX, issueBody, LABEL, SAMPLE } from "../rig/sample.ts";
import { inFolder, type Row, repeated, seconds, timed } from "./measure.ts";

const CONTRACT = ".github/nightloop.yml";
const WORKFLOW = ".github/workflows/nightloop.yml";

function local(large: boolean) {
  return inFolder(async (folder) => {
    const filler = Array.from({ length: large ? 20_000 : 0 }, (_, n) => [`src/${n % 200}/${n}.js`, ""]);
    const items = Array.from({ length: large ? 10_000 : 3 }, (_, n) => `test/case-${n}.test.js`);
    const { root: cwd } = makeProject(folder, { ...SAMPLE, ...Object.fromEntries(filler) });
    const cli = (...args: string[]) => timed([process.execPath, CLI, ...args], { cwd });
    const init = await repeated(3, () => {
      rmSync(join(cwd, ".github"), { recursive: true, force: true });
      return cli("init");
    });
    const issue = `${"A paragraph with `code` and a [link](https://example.com).\n\n".repeat(large ? 1000 : 1)}${CRITERIA}`;
    writeFiles(cwd, {
      [CONTRACT]: contractText({ goal: { issues: undefined, task: "Mend them.", items } }),
      "issue.md": issue,
    });
    return {
      "`init`": init,
      "`validate`": await repeated(3, () => cli("validate")),
      "`validate --issue`": await repeated(3, () => cli("validate", "--issue", "issue.md")),
    };
  });
}

function action(large: boolean) {
  return inFolder(async (folder) => {
    const contract = contractText({ acceptance: false, "review-cap": 1, sandbox: { engine: "docker" } });
    const github = await startGitHub({
      files: { ...SAMPLE, [CONTRACT]: contract, [WORKFLOW]: example("README.md", WORKFLOW) },
    });
    for (let n = 0; n < (large ? 1000 : 4); n++) github.addIssue({ body: issueBody(FIX), labels: [LABEL] });
    writeFiles(folder, { summary: "", output: "" });
    const env = {
      ...github.env,
      NIGHTLOOP_CACHE: folder,
      RUNNER_TEMP: folder,
      GITHUB_STEP_SUMMARY: join(folder, "summary"),
      GITHUB_OUTPUT: join(folder, "output"),
    };
    const mode = (NIGHTLOOP_MODE: string) =>
      timed(["bash", join(ROOT, "dist/start.sh")], { env: { ...env, NIGHTLOOP_MODE } });
    try {
      const run = await repeated(3, () =>
        mode("run").finally(() => github.close(github.pulls[github.pulls.length - 1])),
      );
      return {
        "`mode: run`, one issue to a ready PR": run,
        "`mode: plan`": await repeated(3, () => mode("plan")),
        "`mode: watch`": await repeated(3, () => mode("watch")),
      };
    } finally {
      await github.close();
    }
  });
}

/** Large is 20,000 files, a contract of 10,000 items, an issue of 60,000 characters, and 1,000 labelled issues. */
export async function commands(): Promise<Row[]> {
  const small: Record<string, number> = { ...(await local(false)), ...(await action(false)) };
  const large: Record<string, number> = { ...(await local(true)), ...(await action(true)) };
  return Object.keys(small).map((what) => ({
    what: `${what}: small, large`,
    measured: `${seconds(small[what])}, ${seconds(large[what])}`,
  }));
}
