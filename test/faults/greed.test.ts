// Agents that take more than their share. Each is stopped, the host stays small, and the next task runs.
import { statfsSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { peakMemory } from "../bench/measure.ts";
import { CLI, type Env } from "../rig/product.ts";
import { FIX, type Terms } from "../rig/sample.ts";
import { asRoot, has, run } from "../rig/tools.ts";
import { folder, noSandbox, world } from "../rig/world.ts";

const MOST_MEGABYTES = 300;
const root = await asRoot();

/** A night with the greedy task and then an ordinary one. Gives the first one's PR. */
async function nightWith(script: string, terms: Terms = {}, more: Env = {}) {
  const { github, issue, cache } = await world({ acceptance: false, ...terms });
  issue(script);
  issue(FIX);
  const env = { ...github.env, NIGHTLOOP_CACHE: cache, ...more };
  const peak = await peakMemory([CLI, "run"], { cwd: folder(), env });
  expect(peak).toBeLessThan(MOST_MEGABYTES);
  const [greedy, next] = github.pulls;
  expect(next).toMatchObject({ draft: false, labels: ["nightloop"] });
  return greedy;
}

async function smallDisk(megabytes: number) {
  const path = folder();
  await run("env", [...(root ?? []), "mount", "-t", "tmpfs", "-o", `size=${megabytes}m,mode=1777`, "tmpfs", path]);
  onTestFinished(async () => void (await run("env", [...(root ?? []), "umount", "--lazy", path])));
  return path;
}

describe.skipIf(noSandbox)("an agent that", () => {
  test.skipIf(!root).each([
    ["its work tree", "src/big", 1024],
    ["its work tree, to the last byte before it can be stopped", "src/big", 80],
    ["its home", "$HOME/big", 1024],
    ["its report", "$NIGHTLOOP_REPORT", 1024],
  ])("fills the disk through %s", async (_, file, megabytes) => {
    const disk = await smallDisk(megabytes);
    const pull = await nightWith(`cat /dev/zero > "${file}"; sleep 1000`, {}, { NIGHTLOOP_CACHE: disk });
    expect(pull.labels).toContain("parked:agent-failed");
    expect(pull.body).toContain("disk limit");
    const { bavail, blocks } = statfsSync(disk);
    expect(bavail / blocks).toBeGreaterThan(0.9);
  });

  // Only Docker's limit is the kernel's own for the whole sandbox, whoever runs the test.
  test.skipIf(!has("docker"))("forks without end", async () => {
    const guard = 'test "$(cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max 2>/dev/null)" -le 4096 || exit 0';
    const script = `${guard}\nwhile :; do sleep 987 & done`;
    const pull = await nightWith(script, { sandbox: { engine: "docker" } });
    expect(pull.labels).toContain("parked:agent-failed");
    expect(pull.body).toMatch(/fork/i);
    await expect(run("pgrep", ["-fx", "sleep 987"])).rejects.toMatchObject({ code: 1 });
  });

  test.each([
    ["short lines", "yes | head -c 1G"],
    ["short lines of errors", "yes 'a short line of output' | head -c 1G >&2"],
    ["long lines", "yes \"$(head -c 100000 /dev/zero | tr '\\0' x)\" | head -c 1G"],
    ["one line", "head -c 1G /dev/zero | tr '\\0' x"],
  ])("prints a gigabyte as %s", async (_, script) => {
    const pull = await nightWith(script);
    expect(pull.labels).toContain("parked:agent-failed");
    expect(pull.body).toContain("output limit");
  });

  test("prints more than a pipe holds, within the limit, is not stopped", async () => {
    const burst = "sleep 0.5; head -c 50M /dev/zero; head -c 50M /dev/zero >&2";
    expect(await nightWith(`set -e; ${burst}\n${FIX}`)).toMatchObject({ draft: false });
  });

  test.each([
    ["a huge file", 'truncate -s 8G "$NIGHTLOOP_REPORT"', "is over"],
    ["a FIFO", 'mkfifo "$NIGHTLOOP_REPORT"', "is not a regular file"],
  ])("leaves %s as its report", async (_, script, why) => {
    const pull = await nightWith(`${FIX}\n${script}`);
    expect(pull.labels).toContain("parked:agent-failed");
    expect(pull.body).toContain(why);
  });
});
