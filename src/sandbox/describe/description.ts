import { statSync } from "node:fs";
import { join } from "node:path";
import { defaultLimits } from "../limits.ts";
import { real, which } from "../paths.ts";
import { HOME, type Limits, type Mount, type SandboxOptions, type Whereabouts } from "../types.ts";
import { admit, sandboxUser, type User } from "../user.ts";
import { certificates } from "./certificates.ts";
import { homeInstalls } from "./installs.ts";
import { isVisible, masks, privatePaths } from "./private.ts";
import { identityFiles, NAME, systemFiles } from "./system.ts";
import { findToolchains } from "./toolchains.ts";
import { provideTools } from "./tools.ts";

/** What every sandbox of a run has, in no engine's terms. */
export type Description = {
  user: User;
  limits: Limits;
  mounts: Mount[];
  env: Record<string, string>;
  /** Absent: the image's own. */
  path: string[] | undefined;
  /** All of it that a prepared layer may depend on. */
  traits: unknown[];
  whereIs: (command: string) => Whereabouts;
};

/** Programs whose upgrade in place leaves installed dependencies unfit. */
const RUNTIMES = ["node", "python3", "python", "ruby", "go", "rustc", "java", "php", "dotnet", "cc"];

/** Writes the files that it mounts into `folder`. */
export async function describeSandbox(options: SandboxOptions, folder: string): Promise<Description> {
  const user = sandboxUser();
  const hidden = privatePaths(options);
  const system = options.image ? [] : systemFiles().paths;
  const toolchains = options.image ? undefined : findToolchains(options.env, system, hidden);
  const mounted = [...system, ...(toolchains?.roots ?? [])];
  const shows = (path: string): boolean => isVisible(path, mounted, hidden);

  const trust = certificates(join(folder, "certificates"), options.env, shows);
  const tools = await provideTools(join(folder, "tools"), options.env, shows);
  const path = toolchains && [...homeInstalls(join(folder, "tools"), toolchains.path), ...toolchains.path];
  const admitted = tools.map((mount, index) => admit(mount, user, { spare: join(folder, `tool-${index}`) }));
  const runtimes = RUNTIMES.map((name) => real(which(name, toolchains?.path.join(":"))));
  return {
    user,
    limits: { ...defaultLimits(), ...options.limits },
    mounts: [
      ...mounted.map((path) => ({ source: path, target: path })),
      ...masks(join(folder, "masks"), mounted, hidden),
      ...identityFiles(join(folder, "etc"), user),
      ...trust.mounts,
      ...(await Promise.all(admitted)),
    ],
    env: { HOME, USER: NAME, LOGNAME: NAME, ...toolchains?.env, ...trust.env },
    path,
    traits: [user, process.arch, process.version, toolchains, runtimes.map(stamp)],
    whereIs(command: string): Whereabouts {
      const onRunner = which(command, options.env.PATH);
      if (onRunner === undefined) return { kind: "absent" };
      // A link on PATH is no use unless its target shows too.
      const target = real(which(command, toolchains?.path.join(":")));
      return { kind: target !== undefined && shows(target) ? "visible" : "hidden", path: onRunner };
    },
  };
}

function stamp(program: string | undefined): unknown {
  if (!program) return null;
  const { size, mtimeMs } = statSync(program);
  return [program, size, mtimeMs];
}
