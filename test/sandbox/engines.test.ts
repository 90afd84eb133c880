import { symlinkSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { describe, expect, onTestFinished, test } from "vitest";
import { bubblewrapFault } from "../../src/sandbox/bubblewrap/refusal.ts";
import { which } from "../../src/sandbox/paths.ts";
import { explain, Fault } from "../../src/task/fault.ts";
import { has, run } from "../rig/tools.ts";
import { engineSocket, heldBy, open, started, temporary } from "./support.ts";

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

  test("an engine that is not on a unix socket is refused", async () => {
    const env = { ...process.env, DOCKER_HOST: "tcp://127.0.0.1:1" };
    expect(await faultOf(open({ engine: "docker", env }))).toContain("tcp://127.0.0.1:1 is not a unix socket");
  });

  test("losing the engine mid-command is a fault, and the container still goes", async () => {
    const socket = join(temporary("/tmp/nl-engine-"), "docker.sock");
    const connections: Socket[] = [];
    const server = createServer({ allowHalfOpen: true }, (client) => {
      connections.push(client);
      pipeline(client, connect({ path: engineSocket(), allowHalfOpen: true }), client, () => {});
    }).listen(socket);
    onTestFinished(() => void server.close());
    const { sandbox, view } = await open({
      engine: "docker",
      env: { ...process.env, DOCKER_HOST: `unix://${socket}` },
    });
    const { result } = await started(view, "echo; sleep 600");
    expect((await heldBy(process.pid)).containers).toHaveLength(1);
    for (const connection of connections) connection.destroy();
    expect(await faultOf(result)).toContain("Docker lost a container");
    await sandbox.close();
    expect((await heldBy(process.pid)).containers).toEqual([]);
  });

  test("a sandbox that died while it waited is replaced", async () => {
    const { view } = await open({ engine: "docker" });
    const standby = await view.standBy([]);
    await run("docker", ["kill", ...(await heldBy(process.pid)).containers]);
    const exit = await standby.run({ argv: ["sh", "-c", "exit 3"], env: {}, timeoutMs: 60_000, onOutput() {} });
    expect(exit).toEqual({ kind: "exited", code: 3 });
  });
});
