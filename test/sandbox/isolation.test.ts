import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { HOME, REPO } from "../../src/sandbox/types.ts";
import { commandLines, onEachEngine, open, outputOf, sh, started, temporary, write } from "./support.ts";

onEachEngine("isolation", (engine) => {
  test("there is a loopback of its own and no other network", async () => {
    const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const { view } = await open({ engine });
    const script = `
      const { port } = process.env;
      net.connect(port, "127.0.0.1").on("error", (error) => {
        console.log(Object.keys(os.networkInterfaces()).join(), error.code);
        const own = net.createServer((socket) => socket.end("own")).listen(port, "127.0.0.1", () =>
          net.connect(port, "localhost").on("end", () => own.close()).pipe(process.stdout));
      });`;
    const env = { script, port: String((server.address() as AddressInfo).port) };
    expect(await outputOf(view, 'node -e "$script"', { env })).toBe("lo ECONNREFUSED\nown");
  });

  test("the user is named, is not root, and can gain nothing", async () => {
    const { view } = await open({ engine });
    const user = JSON.parse(await outputOf(view, "node -p 'JSON.stringify(os.userInfo())'"));
    expect(user).toMatchObject({ username: "nightloop", homedir: HOME });
    expect(user.uid).not.toBe(0);
    const status = await outputOf(view, "cat /proc/self/status");
    expect(status.match(/^Cap\w+:\s0{16}$/gm)).toHaveLength(5);
    expect(status).toMatch(/^NoNewPrivs:\s1$/m);
  });

  test("only the view, /tmp, /dev/shm and writable mounts can be written", async () => {
    const { view } = await open({ engine });
    const source = temporary();
    chmodSync(source, 0o777);
    const script = `for folder in / /usr /etc /dev /nightloop /nightloop/tools /given /tmp /dev/shm "$PWD" "$HOME"; do
      if touch "$folder/probe"; then echo "$folder"; fi; done`;
    const written = await outputOf(view, script, { mounts: [{ source, target: "/given" }] });
    expect(written.split("\n")).toEqual(["/tmp", "/dev/shm", REPO, HOME]);
    expect(readdirSync(source)).toEqual([]);
    expect(
      await outputOf(view, `awk '$5 == "/" || $5 == "/usr" { print substr($6, 1, 2) }' /proc/self/mountinfo`),
    ).toBe("ro\nro");
  });

  test("/tmp runs programs and does not outlive the command", async () => {
    const { view } = await open({ engine });
    expect(await outputOf(view, "cp /bin/echo /tmp/echo; /tmp/echo ran")).toBe("ran");
    await outputOf(view, "test ! -e /tmp/echo");
  });

  test("the runner's variables, files and processes are out of sight", async () => {
    const secret = randomUUID();
    const config = { proxies: { default: { httpsProxy: `http://user:${secret}@proxy.invalid` } } };
    const home = write(temporary(), { "config.json": JSON.stringify(config) });
    const env = { ...process.env, GITHUB_TOKEN: secret, ...(process.env.DOCKER_HOST && { DOCKER_CONFIG: home }) };
    const { view, scratch } = await open({ engine, env });
    const { stdout } = await sh(view, "env; cat /proc/[0-9]*/environ");
    expect(stdout).toContain(`HOME=${HOME}`);
    expect(stdout).not.toContain(secret);
    const paths = [home, scratch, "/var/run/docker.sock", "/etc/shadow", "/etc/ssl/private", `/proc/${process.pid}`];
    const argv = ["sh", "-c", 'for path; do if [ -e "$path" ]; then echo "$path"; fi; done', "-", ...paths];
    expect(await outputOf(view, "", { argv })).toBe("");
  });

  test("a command's variables are on no command line and do not reach the engine's process", async () => {
    const { view } = await open({ engine });
    const env = { SECRET: randomUUID(), DOCKER_HOST: "unix:///absent", LD_PRELOAD: "/absent.so" };
    const { result } = await started(view, 'echo "$SECRET"; sleep 600', { env });
    expect(await commandLines()).not.toContain(env.SECRET);
    await view.discard();
    expect(await result).toMatchObject({ exit: { kind: "aborted" }, stdout: `${env.SECRET}\n` });
  });

  test("orphans are reaped", async () => {
    const { view } = await open({ engine });
    // Node waits only for its own children, so an orphan handed to it would stay a zombie.
    const script = `const pid = Number(child_process.execSync("sleep 0.1 >/dev/null 2>&1 & echo $!"));
      setInterval(() => fs.existsSync("/proc/" + pid) || process.exit(), 10);`;
    await outputOf(view, "", { argv: ["node", "-e", script] });
  });

  test("a process left behind, holding stdout, ends with the command", async () => {
    const { view } = await open({ engine });
    const name = randomUUID();
    await outputOf(view, `setsid sh -c 'touch up; sleep 600; : ${name}' & until [ -e up ]; do sleep 0.01; done`);
    expect(await commandLines()).not.toContain(name);
  });
});
