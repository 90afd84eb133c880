import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { allReal, isWithin, lineage, namesIn, real } from "../paths.ts";
import { homeOf, isVisible } from "./private.ts";

export type Toolchains = { roots: string[]; path: string[]; env: Record<string, string> };

/** Variables that name a toolchain's folder, and where under the home it is when they are unset. */
const HOMES: Record<string, string | undefined> = {
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  NODENV_ROOT: ".nodenv",
  ASDF_DATA_DIR: ".asdf",
  VOLTA_HOME: ".volta",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
  JAVA_HOME: undefined,
  GOROOT: undefined,
  DOTNET_ROOT: undefined,
  ANDROID_HOME: undefined,
};
const VERSIONS = ["RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "UV_PYTHON", "GOTOOLCHAIN"];
const SEARCH_PATHS = ["LD_LIBRARY_PATH", "PKG_CONFIG_PATH"];

/** Installs that the general rules would refuse: nvm and Homebrew are checkouts, and pnpm's is a node_modules. */
const KNOWN_INSTALL = /^.*\/(\.?nvm\/versions\/node\/[^/]+|setup-pnpm|\.linuxbrew)(?=\/|$)/;
const CREDENTIAL_FOLDERS = [".config", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"];
/** Never mounted whole, though a toolchain may lie beneath. */
const SHARED_FOLDERS = [".local/share", ".local/state", ".cache", ".cargo", ".m2", ".gradle"];
const SYSTEM_FOLDERS = ["/etc", "/proc", "/sys", "/dev", "/run", "/snap", "/nightloop"];

/** Finds the toolchains that the runner's PATH and variables name, beyond the `system` folders. */
export function findToolchains(env: NodeJS.ProcessEnv, system: string[], hidden: string[]): Toolchains {
  const home = homeOf(env);
  const guarded = [...hidden, "/tmp", "/var/tmp", ...SHARED_FOLDERS.map((name) => join(home, name))];
  const roots: string[] = [];
  const shows = (path: string): boolean => isVisible(path, [...system, ...roots], hidden);
  const mayMount = (folder: string): boolean =>
    statSync(folder).isDirectory() &&
    !guarded.some((path) => isWithin(path, folder)) &&
    !SYSTEM_FOLDERS.some((path) => isWithin(folder, path)) &&
    !namesIn(folder).some((name) => /^(\.?credentials(\.\w+)?|\.netrc|\.git-credentials)$/.test(name));
  const add = (folders: string[]): void => {
    for (const folder of folders) if (!shows(folder) && mayMount(folder)) roots.push(folder);
  };

  const variables: Record<string, string> = {};
  for (const [name, usual] of Object.entries(HOMES)) {
    const folder = real(env[name] || (usual && join(home, usual)));
    if (!folder) continue;
    add([folder]);
    if (shows(folder)) variables[name] = folder;
  }

  const onPath = allReal((env.PATH ?? "").split(":")).filter((folder) => !isProjectBin(folder));
  for (const folder of onPath.filter((folder) => !isVisible(folder, system, hidden))) {
    add(installOf(folder, home));
    if (!roots.includes(folder)) continue;
    // Installers such as pipx and uv put only a link on PATH.
    const linked = allReal(namesIn(folder).map((name) => join(folder, name))).map(dirname);
    add([...new Set(linked)].filter((bin) => basename(bin) === "bin").flatMap((bin) => installOf(bin, home)));
  }

  for (const name of VERSIONS) if (env[name]) variables[name] = env[name];
  for (const name of SEARCH_PATHS) {
    const folders = allReal(env[name]?.split(":") ?? []).filter(shows);
    if (folders.length > 0) variables[name] = folders.join(":");
  }
  return { roots, path: [...new Set([...onPath.filter(shows), "/usr/bin", "/bin"])], env: variables };
}

function isProjectBin(folder: string): boolean {
  return folder.endsWith("/node_modules/.bin") && !KNOWN_INSTALL.test(folder);
}

/** The folders that make the programs in `bin` work, widest first. */
function installOf(bin: string, home: string): string[] {
  const known = KNOWN_INSTALL.exec(bin)?.[0];
  if (known) return [known];
  if (CREDENTIAL_FOLDERS.some((name) => isWithin(bin, join(home, name)))) return [];
  // A home that is itself a repository, of dotfiles, is no project.
  if (lineage(bin).some((folder) => !isWithin(home, folder) && existsSync(join(folder, ".git")))) return [];
  if (basename(bin) !== "bin") return [bin];
  const prefix = dirname(bin);
  const libraries = allReal(["lib", "libexec"].map((name) => join(prefix, name)));
  // Folders such as ~/.local hold settings and tokens beside their programs.
  const mixed = prefix === home || (dirname(prefix) === home && basename(prefix).startsWith("."));
  return mixed || libraries.length === 0 ? [bin, ...libraries] : [prefix, bin, ...libraries];
}
