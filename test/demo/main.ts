// One night on a sample repository. GitHub is a stand-in and the model is scripted; the rest is real.
import { rmSync } from "node:fs";
import { startDocker } from "../rig/docker.ts";
import { startGitHub } from "../rig/github/index.ts";
import { startModel } from "../rig/model.ts";
import { cacheIn, DUMMY_KEY, startProduct, temporaryFolder } from "../rig/product.ts";
import { need } from "../rig/tools.ts";
import { FILES, ISSUES, script } from "./story.ts";

function heading(text: string) {
  console.log(`\n${"=".repeat(100)}\n${text}\n${"=".repeat(100)}\n`);
}

const docker = await startDocker();
if ("missing" in docker) {
  const bwrap = await need("bwrap");
  if ("missing" in bwrap) {
    console.error(`The demo needs Docker or bubblewrap.\n${docker.missing}\n${bwrap.missing}`);
    process.exit(1);
  }
}
const folder = temporaryFolder();
const [github, model] = await Promise.all([startGitHub({ files: FILES }), startModel(script, { key: DUMMY_KEY })]);
try {
  heading(
    "The real Claude Code, in a real sandbox, against a stand-in GitHub.\nThe model is SCRIPTED: its replies are fixed, and no provider is called.",
  );
  for (const issue of ISSUES) console.log(`Issue #${github.addIssue(issue).number}: ${issue.title}`);
  heading("nightloop run");
  const env = {
    ...github.env,
    ...("env" in docker && docker.env),
    NIGHTLOOP_CACHE: cacheIn(folder),
    NIGHTLOOP_API_KEY: DUMMY_KEY,
    NIGHTLOOP_BASE_URL: model.url,
  };
  const night = startProduct(["run"], { env });
  night.child.stdout.pipe(process.stdout);
  night.child.stderr.pipe(process.stderr);
  process.exitCode = (await night.finished).code ?? 1;
  for (const pull of github.pulls) {
    heading(
      `Pull request #${pull.number}: ${pull.title} (${pull.draft ? "draft" : "ready for review"}; labels: ${pull.labels.join(", ")})`,
    );
    console.log(pull.body.replace(/^<!--.*-->\n+/, ""));
  }
} finally {
  await Promise.all([github.close(), model.close(), "stop" in docker && docker.stop()]);
  rmSync(folder, { recursive: true, force: true });
}
