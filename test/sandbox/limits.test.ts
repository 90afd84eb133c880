import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { commandLines, MIB, onEachEngine, open, outputOf, sh, started } from "./support.ts";

onEachEngine("limits", (engine) => {
  test("a command that ignores signals is killed at its timeout", async () => {
    const { view } = await open({ engine });
    const name = randomUUID();
    const { exit } = await sh(view, `trap '' TERM INT; sleep 600; : ${name}`, { timeoutMs: 200 });
    expect(exit).toEqual({ kind: "timed-out" });
    expect(await commandLines()).not.toContain(name);
  });

  test("a command's time runs from its own start, however long its sandbox waited", async () => {
    const { view } = await open({ engine });
    const standby = await view.standBy([]);
    await sleep(2500);
    const exit = await standby.run({ argv: ["true"], env: {}, timeoutMs: 2000, onOutput() {} });
    expect(exit).toEqual({ kind: "exited", code: 0 });
  });

  test("an abort ends it before, while and after it starts", async () => {
    const { view } = await open({ engine });
    const name = randomUUID();
    const script = `echo up; sleep 600; : ${name}`;
    for (const ms of [0, 1, 10, 50]) {
      const { exit } = await sh(view, script, { signal: ms ? AbortSignal.timeout(ms) : AbortSignal.abort() });
      expect(exit).toEqual({ kind: "aborted" });
    }
    const controller = new AbortController();
    const { result } = await started(view, script, { signal: controller.signal });
    expect(await commandLines()).toContain(name);
    controller.abort();
    expect((await result).exit).toEqual({ kind: "aborted" });
    expect(await commandLines()).not.toContain(name);
  });

  test("processes are limited", async () => {
    const { view } = await open({ engine, limits: { pids: 200 } });
    const { stdout, stderr } = await sh(view, 'for n in $(seq 400); do sleep 600 & echo "$n"; done');
    expect(stderr).toMatch(/fork/i);
    expect(stdout.trim().split("\n").length).toBeLessThan(200);
  });

  test("memory is limited", async () => {
    const { view } = await open({ engine, limits: { memory: 128 * MIB } });
    const script = "node -e 'globalThis.held = Buffer.alloc(400e6, 1); setInterval(() => {}, 1000)' || exit 1";
    expect((await sh(view, script)).exit).toEqual({ kind: "over-limit", limit: "memory" });
  });

  test("/tmp and /dev/shm fill up before memory does", async () => {
    const { view } = await open({ engine, limits: { memory: 256 * MIB } });
    for (const folder of ["/tmp", "/dev/shm"]) {
      expect((await sh(view, `head -c 200M /dev/zero > ${folder}/big`)).stderr).toContain("No space left");
    }
  });

  test.each(["big", "/out/big"])(
    "filling the disk through %s ends the command, and the next one runs",
    async (file) => {
      const { sandbox, view } = await open({ engine, limits: { disk: 500 * MIB } });
      const mounts = [{ source: await sandbox.exchange(), target: "/out", writable: true }];
      const { exit } = await sh(view, `fallocate -l 2G ${file}; sleep 600`, { mounts });
      expect(exit).toEqual({ kind: "over-limit", limit: "disk" });
      await outputOf(view, `rm ${file}`, { mounts });
    },
  );

  test("a flood of output is passed on whole", async () => {
    const { view } = await open({ engine });
    let length = 0;

    const argv = ["head", "-c", "400M", "/dev/zero"];
    await (await view.standBy([])).run({
      argv,
      env: {},
      timeoutMs: 100_000,
      onOutput: (text) => (length += text.length),
    });
    expect(length).toBe(400 * MIB);
  });
});
