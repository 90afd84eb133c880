import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, chownSync, copyFileSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { openSandbox } from "../../src/sandbox/open.ts";
import { run } from "../rig/tools.ts";
import { commandLines, engineSocket, heldBy, onEachEngine, temporary } from "./support.ts";

/** The bundled program, and a Node to run it, in a folder that any user can read. */
async function install() {
  const folder = temporary("/tmp/nl-program-");
  const [node, program, scratch] = [join(folder, "node"), join(folder, "program.mjs"), join(folder, "scratch")];
  await build({
    entryPoints: [fileURLToPath(new URL("program.ts", import.meta.url))],
    outfile: program,
    bundle: true,
    platform: "node",
    format: "esm",
  });
  copyFileSync(process.execPath, node);
  mkdirSync(scratch);
  for (const path of [folder, program]) chmodSync(path, 0o755);
  return { node, program, scratch };
}

function ordinaryUser() {
  const [uid = 0, gid = 0] = [process.getuid?.(), process.getgid?.()];
  if (uid !== 0) return { uid, gid };
  // The socket's group is the way in to the engine.
  return { uid: 4321, gid: statSync(engineSocket(), { throwIfNoEntry: false })?.gid ?? 4321 };
}

onEachEngine("a whole process", (engine) => {
  test("an ordinary user stacks layers and leaves nothing, even folders it cannot read", async () => {
    const { node, program, scratch } = await install();
    const user = ordinaryUser();
    chownSync(scratch, user.uid, user.gid);
    const scripts = [
      "id -u; mkdir a shut; echo one > a/one; touch gone shut/file; chmod 0 shut",
      `/nightloop/tools/node -e 'fs.renameSync("a", "b")'; rm gone; mkdir -p c/d; chmod 0 c/d c`,
      "cat b/one; ls; grep -E 'CapEff|NoNewPrivs' /proc/self/status; touch /probe /dev/probe 2>&1 | wc -l",
    ];
    const env = { ...process.env, HOME: scratch };
    const { stdout, stderr } = await run(node, [program, engine, scratch, ...scripts], { ...user, env, cwd: "/" });
    expect(stderr).toBe("");
    expect(stdout).toBe(`${user.uid}\none\nb\nc\nshut\nCapEff:\t${"0".repeat(16)}\nNoNewPrivs:\t1\n2\nleft: 0\n`);
  });

  test("what a killed process left is gone after the next opening, and a living one's is untouched", async () => {
    const options = { engine, scratch: temporary(), env: process.env, warn: console.error };
    const sweep = async () => (await openSandbox(options)).close();
    const start = async () => {
      const { program, scratch } = await install();
      const name = randomUUID();
      const child = spawn(process.execPath, [program, engine, scratch, "true", `echo; sleep 600; : ${name}`]);
      const kill = async () => void (child.kill("SIGKILL") && (await once(child, "exit")));
      onTestFinished(() => kill().then(sweep));
      await once(child.stdout, "data");
      return { pid: child.pid, name, kill };
    };
    const [dead, living] = [await start(), await start()];
    await dead.kill();
    await sweep();
    await expect.poll(commandLines, { timeout: 30_000 }).not.toContain(dead.name);
    expect(await commandLines()).toContain(`sh\0-ec\0echo; sleep 600; : ${living.name}`);
    if (engine === "bubblewrap") return;
    await expect.poll(() => heldBy(dead.pid), { timeout: 30_000 }).toEqual({ containers: [], volumes: [] });
    expect((await heldBy(living.pid)).volumes).toHaveLength(1);
  });
});
