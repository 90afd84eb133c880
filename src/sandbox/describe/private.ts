import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { makeOpenFolder, writeOpenFile } from "../host.ts";
import { allReal, isWithin, lineage } from "../paths.ts";
import type { Mount, SandboxOptions } from "../types.ts";

export function homeOf(env: NodeJS.ProcessEnv): string {
  const home = env.HOME || homedir();
  return allReal([home])[0] ?? home;
}

/** What a sandbox must never be shown whole. A toolchain beneath one of these may still be mounted by itself. */
export function privatePaths({ env, scratch, hide = [] }: SandboxOptions): string[] {
  const ofRunner = allReal([env.RUNNER_TEMP, env.RUNNER_WORKSPACE, env.GITHUB_WORKSPACE]);
  // A self-hosted runner keeps its registration in its install folder, by default above its work folder.
  const installs = [...ofRunner, ...allReal([env.RUNNER_TOOL_CACHE, process.execPath])]
    .flatMap(lineage)
    .concat("/opt/actions-runner")
    .filter((folder) => existsSync(join(folder, ".runner")) || existsSync(join(folder, ".credentials")));
  const socket = env.DOCKER_HOST?.replace(/^unix:\/\//, "");
  const ofDocker = [socket, "/var/run/docker.sock", env.DOCKER_CONFIG, env.DOCKER_CERT_PATH];
  return allReal([homeOf(env), scratch, ...hide, ...ofRunner, ...installs, ...ofDocker, env.XDG_RUNTIME_DIR]);
}

/** Whether a path shows through: the nearest of the mounted and private paths above it decides. */
export function isVisible(path: string, mounted: readonly string[], hidden: readonly string[]): boolean {
  const nearest = lineage(path).find((above) => mounted.includes(above) || hidden.includes(above));
  return nearest !== undefined && mounted.includes(nearest);
}

/** Covers each private path that lies under a mounted one with an empty one, which has room for deeper mounts. */
export function masks(folder: string, mounted: readonly string[], hidden: readonly string[]): Mount[] {
  const exposed = hidden.filter((path) => !mounted.includes(path) && isVisible(join(path, ".."), mounted, hidden));
  return exposed.map((target, index) => {
    const source = join(folder, String(index));
    if (statSync(target).isDirectory()) makeOpenFolder(source);
    else writeOpenFile(source, "");
    for (const deeper of mounted.filter((path) => isWithin(path, target))) {
      makeOpenFolder(join(source, relative(target, deeper)));
    }
    return { source, target };
  });
}
