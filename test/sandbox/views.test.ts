import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Layer } from "../../src/sandbox/types.ts";
import { Fault } from "../../src/task/fault.ts";
import { asRoot, run } from "../rig/tools.ts";
import { heldBy, onEachEngine, open, outputOf, started, temporary } from "./support.ts";

const LIST = "find . -type f | sort | xargs grep -H .";
const root = await asRoot();
const privileged = (args: string[], cwd = "/") => run("env", [...(root ?? []), ...args], { cwd });

onEachEngine("views", (engine) => {
  test("each view of a layer is private, and lasts between commands", async () => {
    const { sandbox, view, scratch } = await open({ engine });
    await outputOf(view, "echo base > file; echo kept > ~/cache");
    const layer = await view.freeze(join(scratch, "layer"));
    const [one, other] = [await sandbox.view(layer), await sandbox.view(layer)];
    await outputOf(one, "echo changed > file; rm ~/cache");
    expect(await outputOf(one, "cat file; ls ~")).toBe("changed");
    expect(await outputOf(other, "cat file ~/cache")).toBe("base\nkept");
  });

  test("layers stack, with deletions and renamed folders, and serve a later run", async () => {
    const { sandbox, scratch } = await open({ engine });
    const steps = [
      "mkdir a gone again; echo 1 > a/one; echo 2 > a/two; echo x > gone/x; echo old > again/old",
      `node -e 'fs.renameSync("a", "b")'; rm -r gone again; mkdir again; echo new > again/new`,
      `node -e 'fs.renameSync("b", "again/c")'; rm again/c/two`,
      "echo 3 > again/c/three",
    ];
    let layer: Layer = [];
    for (const [index, step] of steps.entries()) {
      const view = await sandbox.view(layer);
      await outputOf(view, step);
      layer = await view.freeze(join(scratch, "layers", String(index)));
    }
    expect(layer).toHaveLength(engine === "docker" ? 4 : 1);
    await sandbox.close();
    const later = (await open({ engine, scratch })).sandbox;
    expect(later.fingerprint).toBe(sandbox.fingerprint);
    expect(await outputOf(await later.view(layer), LIST)).toBe("./again/c/one:1\n./again/c/three:3\n./again/new:new");
  });

  test("a view runs two commands at once", async () => {
    const { sandbox, view, scratch } = await open({ engine });
    await outputOf(view, "echo before > file");
    const layer = await view.freeze(join(scratch, "layer"));
    const shared = await sandbox.view(layer);
    const { result } = await started(shared, "cat file; until grep -q after file; do sleep 0.01; done");
    await outputOf(shared, "echo after > file");
    expect((await result).exit).toEqual({ kind: "exited", code: 0 });
  });

  test("closing ends what runs or waits, and leaves only frozen layers", async () => {
    const { sandbox, view, scratch, warnings } = await open({ engine });
    const layer = await view.freeze(join(scratch, "layer"));
    const { result } = await started(await sandbox.view(layer), "mkdir -p a/b; chmod 0 a/b a; echo; sleep 600");
    const idle = await (await sandbox.view(layer)).standBy([]);
    await sandbox.close();
    expect(await idle.run({ argv: ["true"], env: {}, timeoutMs: 60_000, onOutput() {} })).toEqual({ kind: "aborted" });
    expect((await result).exit).toEqual({ kind: "aborted" });
    expect([readdirSync(scratch), warnings]).toEqual([["layer"], []]);
    if (engine === "docker") expect(await heldBy(process.pid)).toEqual({ containers: [], volumes: [] });
  });

  test("after a command removes its work tree, the next starts in an empty one", async () => {
    const { view } = await open({ engine });
    await outputOf(view, "cd /; rmdir /nightloop/work/repo");
    expect(await outputOf(view, "pwd; ls -A")).toBe("/nightloop/work/repo");
  });

  test("a layer that has gone is a fault", async () => {
    const { sandbox, scratch } = await open({ engine });
    await expect(sandbox.view([join(scratch, "gone")])).rejects.toBeInstanceOf(Fault);
  });

  test.skipIf(!root)("a folder that cannot be deleted is a warning", async () => {
    const { sandbox, warnings } = await open({ engine });
    const folder = await sandbox.exchange();
    await privileged(["mount", "-t", "tmpfs", "tmpfs", folder]);
    await sandbox.remove(folder).finally(() => privileged(["umount", folder]));
    expect(warnings).toEqual([expect.stringContaining(`Could not delete ${folder}`)]);
    await sandbox.remove(folder);
    expect(existsSync(folder)).toBe(false);
  });

  test.skipIf(!root)("views work on a file system that cannot hold an overlay", async () => {
    const base = temporary("/tmp/nl-overlay-");
    await run("mkdir", ["l", "u", "w", "m"], { cwd: base });
    await privileged(["mount", "-t", "overlay", "-o", "lowerdir=l,upperdir=u,workdir=w", "overlay", "m"], base);
    onTestFinished(async () => void (await privileged(["sh", "-c", "umount m && rm -r w"], base)));
    const { sandbox, view, scratch, warnings } = await open({ engine, scratch: join(base, "m") });
    await outputOf(view, "echo 1 > one");
    const second = await sandbox.view(await view.freeze(join(scratch, "first")));
    await Promise.all([outputOf(second, "echo 2 > two"), outputOf(second, "echo 3 > three")]);
    const third = await sandbox.view(await second.freeze(join(scratch, "second")));
    expect(await outputOf(third, "cat one two three")).toBe("1\n2\n3");
    await sandbox.close();
    expect(warnings).toEqual(engine === "docker" ? [expect.stringContaining("copied")] : []);
  });
});
