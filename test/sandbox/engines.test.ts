import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bubblewrapFault } from "../../src/sandbox/bubblewrap/refusal.ts";
import { which } from "../../src/sandbox/paths.ts";
import { explain, Fault } from "../../src/task/fault.ts";
import { has, run } from "../rig/tools.ts";
import { heldBy, open, started, temporary } from "./support.ts";

/** A runner with only these programs, whose Docker socket is not there. */
function runnerWith(...programs: string[]) {
  const folder = temporary("/tmp/nl-path-");
  for (const name of ["git", ...programs]) symlinkSync(which(name, process.env.PATH) ?? name, join(folder, name));
  return { PATH: folder, DOCKER_HOST: `unix://${folder}/docker.sock` };
}

async function faultOf(work: Promise<unknown>) {
  const error = await work.catch((error) => error);
  expect(error).toBeInstanceOf(Fault);
  return explain(error);
}

describe("choosing an engine", () => {
  test.skipIf(!has("docker"))("Docker comes first", async () => {
    expect((await open({})).sandbox.engine).toBe("docker");
  });

  test.skipIf(!has("bwrap"))("bubblewrap serves when no engine answers", async () => {
    expect((await open({ env: runnerWith("docker", "bwrap") })).sandbox.engine).toBe("bubblewrap");
  });

  test.each([
    [{}, [], /no sandbox.*docker is not on PATH\n.*install bubblewrap/],
    [{ engine: "docker" }, ["docker", "bwrap"], /sandbox.engine needs Docker.*\nInstall and start Docker/],
    [{ engine: "bubblewrap" }, ["docker"], /bwrap is not on PATH.*\n.*apt-get install bubblewrap/],
    [{ image: "any" }, ["docker", "bwrap"], /sandbox.image needs Docker/],
    [{ engine: "bubblewrap", image: "any" }, ["bwrap"], /cannot run an image.*\nRemove sandbox.image/],
  ] as const)("%j with only %j is a fault", async (options, programs, expected) => {
    expect(await faultOf(open({ ...options, env: runnerWith(...programs) }))).toMatch(expected);
  });

  test("AppArmor is blamed only where it is set to restrict", () => {
    const said = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted";
    expect(explain(bubblewrapFault(said, true))).toMatch(/AppArmor.*\n.*apparmor_restrict_unprivileged_userns=0/);
    expect(explain(bubblewrapFault(said, false))).not.toMatch(/apparmor/i);
  });
});

describe.skipIf(!has("docker"))("Docker's own failures", () => {
  test("an image that cannot be had is a fault", async () => {
    expect(await faultOf(open({ image: "Not A Name" }))).toMatch(
      /Not A Name could not be pulled.*\nCheck sandbox.image/,
    );
  });

  test("losing the client mid-command is a fault, and the container still goes", async () => {
    const { sandbox, view } = await open({ engine: "docker" });
    const { result } = await started(view, "echo; sleep 600");
    const fault = faultOf(result);
    const [name] = (await heldBy(process.pid)).containers;
    const { stdout } = await run("sh", ["-c", `grep -la -e '--nam[e]=${name}' /proc/[0-9]*/cmdline; true`]);
    process.kill(Number(stdout.split("/")[2]), "SIGKILL");
    expect(await fault).toContain("Docker lost a container");
    await sandbox.close();
    expect((await heldBy(process.pid)).containers).toEqual([]);
  });
});
