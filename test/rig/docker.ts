import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, open, readFile, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { asRoot, CACHE, exclusively, type Missing, need, run } from "./tools.ts";

export type DockerEngine = {
  /** What to add to the environment to reach it: DOCKER_HOST, or nothing for the machine's own. */
  env: Record<string, string>;
  stop(): Promise<void>;
};

const TEST_IMAGE = "nightloop-test-debian:1";

/** The machine's engine if one answers, otherwise a private one. */
export async function startDocker(): Promise<DockerEngine | Missing> {
  const client = await need("docker");
  if ("missing" in client) return client;
  if (await answers({})) return { env: {}, stop: async () => {} };
  const root = await asRoot();
  if (!root)
    return { missing: "No Docker engine answers, and only root can start one. Run: sudo systemctl start docker" };
  const daemon = await need("dockerd");
  if ("missing" in daemon) return daemon;
  // Installing the package may have started the machine's engine.
  if (await answers({})) return { env: {}, stop: async () => {} };
  return startPrivate(root, daemon.path);
}

/** Loads a small Debian image, with neither node nor git, into the engine and gives its name. */
export async function testImage(env: Record<string, string> = {}): Promise<string> {
  return exclusively("image", async () => {
    const options = { env: { ...process.env, ...env } };
    const { stdout } = await run("docker", ["images", "--quiet", TEST_IMAGE], options);
    if (!stdout) await run("docker", ["import", await imageArchive(), TEST_IMAGE], options);
    return TEST_IMAGE;
  });
}

async function imageArchive(): Promise<string> {
  const archive = join(CACHE, "debian.tar");
  if (existsSync(archive)) return archive;
  const tool = await need("mmdebstrap");
  if ("missing" in tool) throw new Error(tool.missing);
  console.error("Building a test image with mmdebstrap, once.");
  // The machine's own release and sources, so that it works wherever apt does.
  const script = `. /etc/os-release
    set -- "$VERSION_CODENAME" "$1"
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/"$ID".sources; do
      if grep -qs '^[^#]' "$file"; then set -- "$@" "$file"; fi
    done
    exec "$0" --quiet --variant=essential --format=tar "$@"`;
  await run("env", [...((await asRoot()) ?? []), "sh", "-c", script, tool.path, `${archive}.part`]);
  await rename(`${archive}.part`, archive);
  return archive;
}

async function startPrivate(root: string[], dockerd: string): Promise<DockerEngine | Missing> {
  // Not TMPDIR, which may be too long for the sockets beneath it.
  const folder = await mkdtemp("/tmp/nl-docker-");
  await chmod(folder, 0o755);
  await writeFile(join(folder, "daemon.json"), JSON.stringify({ "deprecated-key-path": join(folder, "key.json") }));
  const env = { DOCKER_HOST: `unix://${folder}/docker.sock` };
  const command = [
    // It ends with this process, and leaves the machine's network alone.
    ...["setpriv", "--pdeathsig", "TERM", "unshare", "--net", dockerd],
    ...["--host", env.DOCKER_HOST, "--group", String(process.getgid?.()), "--config-file", `${folder}/daemon.json`],
    ...["--data-root", `${folder}/data`, "--exec-root", `${folder}/exec`, "--pidfile", `${folder}/pid`],
    ...["--containerd-namespace", basename(folder), "--shutdown-timeout", "1"],
    ...["--iptables=false", "--ip6tables=false", "--bridge=none", "--ip-forward=false", "--ip-masq=false"],
  ];
  const log = await open(join(folder, "log"), "w");
  const daemon = spawn("env", [...root, ...command], { stdio: ["ignore", log.fd, log.fd], detached: true });
  const ended = once(daemon, "exit");
  await log.close();

  async function stop(): Promise<void> {
    daemon.kill("SIGTERM");
    await ended;
    const script = 'findmnt -rno TARGET | grep "^$0/" | sort -r | xargs -r umount -l; rm -rf --one-file-system "$0"';
    await run("env", [...root, "sh", "-c", script, folder]);
  }

  const deadline = Date.now() + 60_000;
  while (daemon.exitCode === null && Date.now() < deadline) {
    if (await answers(env)) return { env, stop };
    await sleep(50);
  }
  const reason = (await readFile(join(folder, "log"), "utf8")).trim().split("\n").at(-1);
  await stop();
  return { missing: `A private Docker engine did not start: ${reason}` };
}

function answers(env: Record<string, string>): Promise<boolean> {
  return run("docker", ["version"], { env: { ...process.env, ...env }, timeout: 20_000 }).then(
    () => true,
    () => false,
  );
}
