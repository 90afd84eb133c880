import { posix } from "node:path";
import { quote } from "shell-quote";
import { findInTree, listTree, readBlobs } from "../../git/trees.ts";
import type { Evidence } from "../../task/evidence.ts";
import type { Script } from "../../workspace/probe.ts";
import type { Site } from "../../workspace/site.ts";

const IS_SPEC = /\.(spec|test|e2e)\.[cm]?[jt]sx?$/;
const IS_CONFIG = /(^|\/)playwright\.config\.[cm]?[jt]s$/;
const RELATIVE_IMPORT = /(?:from|require\()\s*["'](\.\.?(?:\/[^"']*)?)["']/g;

/**
 * A script that runs the Playwright tests that the change added or edited, with the project's own runner and settings,
 * but on the runner's browser: Playwright's own download is not in the sandbox.
 */
export async function browserTestsOf(
  { repository, contract }: Site,
  { head, files }: Evidence,
): Promise<Script | undefined> {
  const changed = files.filter(({ path, added }) => added > 0 && IS_SPEC.test(path)).map(({ path }) => path);
  if (changed.length === 0) return undefined;
  const importers = (await findInTree(repository, head, "playwright/test")).map(({ path }) => moduleOf(path));
  if (importers.length === 0) return undefined;
  const tree = await listTree(repository, head);
  const texts = await readBlobs(
    repository,
    changed.map((path) => tree.get(path)?.blob ?? ""),
  );
  // Many projects take `test` from a fixtures file of their own.
  const specs = changed.filter((path, at) => {
    const imports = [...String(texts[at]).matchAll(RELATIVE_IMPORT)].map(([, to = ""]) => posix.join(path, "..", to));
    return [path, ...imports].some((each) => importers.includes(moduleOf(each)));
  });
  if (specs.length === 0) return undefined;

  const configs = [...tree.keys()].filter((path) => IS_CONFIG.test(path)).sort((a, b) => b.length - a.length);
  const configOf = (spec: string): string | undefined =>
    configs.find((path) => `./${spec}`.startsWith(`./${path.slice(0, path.lastIndexOf("/") + 1)}`));
  const runs = [...new Set(specs.map(configOf))].map((config) =>
    commandsFor(
      config,
      specs.filter((spec) => configOf(spec) === config),
      contract.app !== undefined,
    ),
  );
  return { name: "browser-tests.sh", content: `set -e\n${runs.join("\n")}\n` };
}

function moduleOf(path: string): string {
  return path.replace(/(\/index)?\.[cm]?[jt]sx?$|\/$/, "");
}

function commandsFor(config: string | undefined, specs: string[], isAppStarted: boolean): string {
  const folder = posix.dirname(config ?? ".");
  const wrapper = `${config ? `import own from ${JSON.stringify(`./${posix.basename(config)}`)};` : "const own = {};"}
const onRunner = (use = {}) => ({ ...use, channel: undefined, video: "off", launchOptions: { ...use.launchOptions, executablePath: process.env.NIGHTLOOP_BROWSER } });
const isChromium = ({ use = {} }) => (use.browserName ?? use.defaultBrowserType ?? "chromium") === "chromium";
export default {
  ...own,
  ${isAppStarted ? "webServer: undefined," : ""}
  reporter: "line",
  retries: 0,
  use: { baseURL: process.env.NIGHTLOOP_APP_URL || undefined, ...onRunner(own.use) },
  projects: own.projects?.filter(isChromium).map((project) => ({ ...project, use: onRunner({ launchOptions: own.use?.launchOptions, ...project.use }) })),
  ...(process.env.NIGHTLOOP_UNLISTED && { testDir: ".", testMatch: /./, testIgnore: [], projects: undefined }),
};`;
  // Playwright reads its arguments as patterns.
  const patterns = specs.map((path) => `/${posix.relative(folder, path).replace(/[^\w/-]/g, "\\$&")}$`);
  const test = "npx --no-install playwright test --config nightloop.config.ts";
  // Tests that the project's settings leave out are run all the same: running none would look like a pass.
  return `(
cd ${quote([`./${folder}`])}
printf %s ${quote([wrapper])} > nightloop.config.ts
${test} --list ${quote(patterns)} > /dev/null 2>&1 || export NIGHTLOOP_UNLISTED=1
${test} ${quote(patterns)}
)`;
}
