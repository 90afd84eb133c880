// Set-up for tests. What it makes is removed when the test ends.
import { rm } from "node:fs/promises";
import { onTestFinished } from "vitest";
import type { Ledger } from "../../src/task/ledger.ts";
import { startGitHub } from "./github/index.ts";
import { type Script, startModel } from "./model.ts";
import { cacheIn, DUMMY_KEY, type Env, makeProject, startProduct, temporaryFolder } from "./product.ts";
import { contractText, issueBody, LABEL, SAMPLE, type Terms } from "./sample.ts";
import { has } from "./tools.ts";

export const ENGINES = [
  { engine: "bubblewrap", missing: !has("bwrap") },
  { engine: "docker", missing: !has("docker") },
];
/** Most tests do not care which engine runs them, and take the quicker. */
const QUICKEST = ENGINES.find(({ missing }) => !missing)?.engine;
export const noSandbox = QUICKEST === undefined;

export const CONTRACT = ".github/nightloop.yml";

export function contractWith(terms: Terms = {}) {
  return contractText({ ...terms, sandbox: { engine: QUICKEST, ...terms.sandbox } });
}

export function folder() {
  const path = temporaryFolder();
  onTestFinished(() => rm(path, { recursive: true, force: true }));
  return path;
}

export function project(terms: Terms = {}, files: Record<string, string | Buffer> = {}) {
  return makeProject(folder(), { ...SAMPLE, [CONTRACT]: contractWith(terms), ...files });
}

export async function scriptedModel(script: Script) {
  const model = await startModel(script, { key: DUMMY_KEY });
  onTestFinished(() => model.close());
  return { ...model, env: { NIGHTLOOP_API_KEY: DUMMY_KEY, NIGHTLOOP_BASE_URL: model.url } };
}

/** The sample repository on the stand-in GitHub, and a machine to run nightloop on. */
export async function world(terms: Terms = {}, files: Record<string, string> = {}) {
  const github = await startGitHub({ files: { ...SAMPLE, [CONTRACT]: contractWith(terms), ...files } });
  onTestFinished(() => github.close());
  const cache = cacheIn(folder());
  function start(args: string[], env: Env = {}) {
    const started = startProduct(args, { env: { ...github.env, NIGHTLOOP_CACHE: cache, ...env } });
    onTestFinished(() => void started.child.kill("SIGKILL"));
    return started;
  }
  return {
    github,
    cache,
    start,
    /** Acts once the first run's preflight is over and its task is leased. */
    afterPreflight: (act: () => unknown) => github.intercept(/refs\/nightloop\/tasks/, { before: act }),
    status: () => github.issues.find(({ labels }) => labels.includes("nightloop:status")),
    run: (env?: Env) => start(["run"], env).finished,
    plan: async () => JSON.parse((await start(["plan", "--json"]).finished).stdout),
    /** A labelled issue that tells the obedient agent to run this script. */
    issue: (script: string, more: Parameters<typeof github.addIssue>[0] = {}) =>
      github.addIssue({ title: "Count quantities", body: issueBody(script), labels: [LABEL], ...more }),
    ledger: (): Ledger => JSON.parse(github.git("show", "refs/nightloop/ledger:ledger.json")),
    branches: () =>
      github.git("for-each-ref", "--format=%(refname:short)", "refs/heads/nightloop").split("\n").filter(Boolean),
    changed: (pull: { headSha: string }) =>
      github.git("diff", "--name-only", "--no-renames", `main...${pull.headSha}`).split("\n").filter(Boolean),
  };
}
