import { posix } from "node:path";
import * as files from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import { packageScripts } from "../contract/scripts.ts";
import type { Repository } from "../git/repository.ts";
import { type Entry, readBlobs } from "../git/trees.ts";

const FLAGS = String.raw`(\s+--?[\w-]+(=[\w.,:-]+)?)*`;
const INSTALL_ONLY = new RegExp(
  `^(${[
    "npm (ci|i|install|clean-install)",
    "(pnpm|bun) (i|install)",
    "yarn( install)?",
    "corepack enable",
    "go mod download",
    // It only fills Go's build cache, which is keyed by content and so never stale.
    String.raw`go list -e -export -deps -test( \./[\w./-]+)+ > /dev/null`,
    "cargo fetch",
    "bundle install",
    String.raw`python[\d.]* -m venv \.?venv`,
    String.raw`(\.?venv/bin/)?(python[\d.]* -m )?pip3? install${FLAGS}( -r requirements[\w.-]*\.txt)+`,
  ].join("|")})${FLAGS}$`,
);

const LIFECYCLE = /^((pre|post)?(install|prepare)|prepublish|dependencies)$/;
/** Dependencies that are copied or built from the repository's own files, so any edit could change them. */
const LOCAL_DEPENDENCY =
  /"(file|link|portal):|"injected"|injectWorkspacePackages|^\s*(-e|-r|-c|--editable|\.|file:)|\bpath:|@ file:/m;

const isInput = kind(files.MANIFESTS, files.LOCKFILES, files.PACKAGE_MANAGER_CONFIG, ["*.patch"]);
const isFixture = kind(files.FIXTURES);

/**
 * The files on which the result of `setup` depends, if it does nothing but install; then two commits that agree on
 * these can share its result. Nothing, if it may read any file.
 */
export async function installInputs(
  setup: string | undefined,
  tree: Map<string, Entry>,
  repository: Repository,
): Promise<string | undefined> {
  if (setup === undefined) return "";
  if (
    !setup
      .trim()
      .split(/\s*(?:&&|\n)\s*/)
      .every((command) => INSTALL_ONLY.test(command))
  )
    return undefined;
  const inputs = [...tree].filter(([path, { mode }]) => mode !== "160000" && isInput(path));
  const manifests = inputs.filter(
    ([path]) =>
      /(^|\/)(package\.json|pnpm-workspace\.yaml|binding\.gyp|Gemfile|requirements[^/]*)$/.test(path) &&
      !isFixture(path),
  );
  const contents = await readBlobs(
    repository,
    manifests.map(([, entry]) => entry.blob),
  );
  const runsOwnCode = manifests.some(([path], at) => {
    const content = String(contents[at]);
    if (LOCAL_DEPENDENCY.test(content)) return true;
    if (/--ignore-scripts(\s|=true|$)/.test(setup) && !setup.includes("&&")) return false;
    return (
      posix.basename(path) === "binding.gyp" ||
      Object.keys(packageScripts(content)).some((name) => LIFECYCLE.test(name))
    );
  });
  return runsOwnCode ? undefined : inputs.map(([path, entry]) => `${entry.blob} ${path}\0`).join("");
}
