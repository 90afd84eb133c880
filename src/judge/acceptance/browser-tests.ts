import { posix } from "node:path";
import { quote } from "shell-quote";
import { findInTree, listTree } from "../../git/trees.ts";
import type { Evidence } from "../../task/evidence.ts";
import type { Script } from "../../workspace/probe.ts";
import type { Site } from "../../workspace/site.ts";

const IS_SPEC = /\.(spec|test|e2e)\.[cm]?[jt]sx?$/;
const IS_CONFIG = /(^|\/)playwright\.config\.[cm]?[jt]s$/;

/**
 * A script that runs the Playwright tests that the change added or edited, with the project's own runner and settings,
 * but on the runner's browser: Playwright's own download is not in the sandbox.
 */
export async function browserTestsOf(
  { repository, contract }: Site,
  { head, files }: Evidence,
): Promise<Script | undefined> {
  const changed = new Set(files.filter(({ path, added }) => added > 0 && IS_SPEC.test(path)).map(({ path }) => path));
  if (changed.size === 0) return undefined;
  const importing = await findInTree(repository, head, "playwright/test");
  const specs = [...new Set(importing.map(({ path }) => path))].filter((path) => changed.has(path));
  if (specs.length === 0) return undefined;
  const configs = [...(await listTree(repository, head)).keys()].filter((path) => IS_CONFIG.test(path));
  const config = configs
    .filter((path) => posix.dirname(path) === "." || specs[0]?.startsWith(`${posix.dirname(path)}/`))
    .sort((a, b) => b.length - a.length)[0];
  const folder = posix.dirname(config ?? ".");
  const wrapper = `${config ? `import own from ${JSON.stringify(`./${posix.basename(config)}`)};` : "const own = {};"}
const onRunner = (use = {}) => ({ ...use, channel: undefined, video: "off", launchOptions: { ...use.launchOptions, executablePath: process.env.NIGHTLOOP_BROWSER } });
const isChromium = ({ use = {} }) => (use.browserName ?? use.defaultBrowserType ?? "chromium") === "chromium";
export default {
  ...own,
  ${contract.app ? "webServer: undefined," : ""}
  reporter: "line",
  retries: 0,
  use: { baseURL: process.env.NIGHTLOOP_APP_URL || undefined, ...onRunner(own.use) },
  projects: own.projects?.filter(isChromium).map((project) => ({ ...project, use: onRunner({ launchOptions: own.use?.launchOptions, ...project.use }) })),
};`;
  // Playwright reads its arguments as patterns.
  const patterns = specs.map((path) => posix.relative(folder, path).replace(/[^\w/-]/g, "\\$&"));
  const content = `set -e\ncd ${quote([`./${folder}`])}\nprintf %s ${quote([wrapper])} > nightloop.config.ts\nexec npx --no-install playwright test --config nightloop.config.ts --pass-with-no-tests -- ${quote(patterns)}\n`;
  return { name: "browser-tests.sh", content };
}
