// A night and a morning on a sample web app. GitHub is a stand-in and the model is scripted; the rest is real.
import { rmSync } from "node:fs";
import { startDocker } from "../rig/docker.ts";
import { type Pull, startGitHub } from "../rig/github/index.ts";
import { startModel } from "../rig/model.ts";
import { cacheIn, DUMMY_KEY, startProduct, temporaryFolder } from "../rig/product.ts";
import { need } from "../rig/tools.ts";
import { FILES, GUIDANCE, ISSUES, script } from "./story.ts";

function heading(text: string) {
  console.log(`\n${"=".repeat(100)}\n${text}\n${"=".repeat(100)}\n`);
}

function stateOf({ draft, labels }: Pull) {
  return labels.find((label) => label.startsWith("parked:")) ?? (draft ? "draft" : "ready for review");
}

/** As GitHub first shows it: what is folded away stays so. */
function show(pull: Pull, expected: string) {
  heading(`Pull request #${pull.number}: ${pull.title} (${stateOf(pull)})`);
  const folded = /<details><summary>([^<]*)<\/summary>(?:(?!<details).)*?<\/details>/gs;
  let text = pull.body.replace(/^<!--.*-->\n+/, "").replace(/\]\(http[^)]*\)/g, "]");
  while (text.search(folded) >= 0) text = text.replace(folded, "▸ $1");
  console.log(text.replace(/<details open><summary>(.*)<\/summary>/g, "▾ $1").replaceAll("</details>\n\n", ""));
  if (stateOf(pull) !== expected) throw new Error(`The story has this pull request end as ${expected}.`);
}

function giveUp(...reasons: string[]): never {
  console.error(reasons.join("\n"));
  process.exit(1);
}

const browser = await need("chromium");
if ("missing" in browser) giveUp("The demo needs Chromium.", browser.missing);
const docker = await startDocker();
if ("missing" in docker) {
  const bwrap = await need("bwrap");
  if ("missing" in bwrap) giveUp("The demo needs Docker or bubblewrap.", docker.missing, bwrap.missing);
}
const folder = temporaryFolder();
const [github, model] = await Promise.all([startGitHub({ files: FILES }), startModel(script, { key: DUMMY_KEY })]);
const env = {
  ...github.env,
  ...("env" in docker && docker.env),
  NIGHTLOOP_CACHE: cacheIn(folder),
  NIGHTLOOP_API_KEY: DUMMY_KEY,
  NIGHTLOOP_BASE_URL: model.url,
};

async function run(title: string) {
  heading(title);
  const { child, finished } = startProduct(["run"], { env });
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  const { code } = await finished;
  if (code !== 0) throw new Error(`nightloop exited with ${code}.`);
}

try {
  heading(
    "The real Claude Code and Chromium, in a real sandbox, against a stand-in GitHub.\nThe model is SCRIPTED: its replies are fixed, and no provider is called.",
  );
  for (const issue of ISSUES) console.log(`Issue #${github.addIssue(issue).number}: ${issue.title}`);
  await run("At night: nightloop run, with a review cap of 2");
  const [total, warning] = github.pulls;
  show(total, "ready for review");
  show(warning, "parked:criteria-failed");

  const { body } = github.comment(warning, `/nightloop resume ${GUIDANCE}`);
  await run(`Its unit tests passed, but the browser still saw the warning. A maintainer comments:\n${body}`);
  show(warning, "ready for review");
} finally {
  await Promise.all([github.close(), model.close(), "stop" in docker && docker.stop()]);
  rmSync(folder, { recursive: true, force: true });
}
