import { startDocker } from "./docker.ts";
import { exclusively, type Found, need, run, type Tool } from "./tools.ts";

const ROOT = new URL("../..", import.meta.url);
const TOOLS: Tool[] = ["bwrap", "mmdebstrap", "git-lfs", "ip", "chromium", "act", "actionlint", "shellcheck"];

/** Test processes start after this, so they inherit what it puts in the environment. */
export default async function setup(): Promise<() => Promise<void>> {
  await build();
  const missing = new Map<Tool, string>();
  for (const tool of TOOLS) {
    const found = await (tool === "bwrap" ? workingBubblewrap() : need(tool));
    if ("missing" in found) missing.set(tool, found.missing);
  }
  const docker = await startDocker();
  if ("missing" in docker) missing.set("docker", docker.missing);
  else Object.assign(process.env, docker.env);
  const stop = "stop" in docker ? docker.stop : async () => {};

  if (missing.size > 0 && process.env.NIGHTLOOP_TEST_ALL === "1") {
    await stop();
    throw new Error(["NIGHTLOOP_TEST_ALL=1 allows no test to be skipped.", ...missing.values()].join("\n"));
  }
  for (const [tool, reason] of missing) console.error(`Skipping the tests that need ${tool}. ${reason}`);
  process.env.NIGHTLOOP_TEST_MISSING = [...missing.keys()].join(",");
  return stop;
}

async function build(): Promise<void> {
  await exclusively("build", () => run("npm", ["run", "--silent", "bundle"], { cwd: ROOT }));
}

async function workingBubblewrap(): Promise<Found> {
  const found = await need("bwrap");
  if ("missing" in found) return found;
  const remedy = "On Ubuntu, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";
  return run(found.path, ["--unshare-all", "--ro-bind", "/", "/", "true"]).then(
    () => found,
    (error) => ({ missing: `bwrap cannot make a sandbox here (${String(error.stderr).trim()}). ${remedy}` }),
  );
}
