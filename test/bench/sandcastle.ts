import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testImage } from "../rig/docker.ts";
import { FIX } from "../rig/sample.ts";
import { CACHE, run } from "../rig/tools.ts";
import { VERIFY } from "./projects.ts";

const PEER = "@ai-hero/sandcastle@0.13.0";
const IMAGE = "nightloop-bench-sandcastle";

// The same edit and the same command as ours, on the same toolchain.
const SCRIPT = `
import { createSandbox } from "@ai-hero/sandcastle";
import { docker } from "@ai-hero/sandcastle/sandboxes/docker";
const mounts = [{ hostPath: "/usr", sandboxPath: "/usr", readonly: true }];
const sandbox = await createSandbox({
  branch: "bench-" + Date.now(),
  sandbox: docker({ imageName: "${IMAGE}", network: "none", mounts }),
  copyToWorktree: ["node_modules"],
});
const command = ${JSON.stringify(`${FIX}\ngit -c user.name=agent -c user.email=agent@example.com commit -qam fix`)};
const agent = { name: "script", env: {}, captureSessions: false, buildPrintCommand: () => ({ command }), parseStreamLine: () => [] };
const { commits } = await sandbox.run({ agent, prompt: "Count quantities." });
const { exitCode, stdout } = await sandbox.exec("${VERIFY}");
await sandbox.close();
if (commits.length !== 1 || exitCode !== 0 || !stdout.includes("counts quantities")) throw new Error("The peer did not do the job: " + stdout);
`;

/** Installs the peer and its image, and gives the command that runs it in a repository. */
export async function sandcastle() {
  const folder = join(CACHE, "sandcastle");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, "node_modules")))
    await run("npm", ["install", "--prefix", folder, "--ignore-scripts", PEER]);
  writeFileSync(join(folder, "job.mjs"), SCRIPT);
  const docker = async (...args: string[]) => (await run("docker", args)).stdout.trim();
  // Without the signal, it waits ten seconds for its container to stop.
  const settings = [
    "--stop-signal=SIGKILL",
    "--entrypoint=sleep",
    "--env=PATH=/usr/local/bin:/usr/bin:/bin",
    "--workdir=/home/agent",
  ];
  const container = await docker("create", ...settings, await testImage(), "infinity");
  await docker("commit", container, IMAGE);
  await docker("rm", container);
  return [process.execPath, join(folder, "job.mjs")];
}
