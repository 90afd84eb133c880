import { posix } from "node:path";
import * as files from "../contract/files.ts";
import { kind } from "../contract/globs.ts";
import { packageScripts } from "../contract/scripts.ts";
import type { Repository } from "../git/repository.ts";
import { type Entry, GITLINK, readBlobs } from "../git/trees.ts";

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
/** Dependencies that are built from the repository's own files in ways that cannot be followed. */
const UNTRACEABLE = /"injected"|injectWorkspacePackages|^\s*(-e|-r|-c|--editable|\.|file:)|\bpath:|@ file:/m;
const LOCAL_DEPENDENCY = /"(?:file|link|portal):([^"]*)"/g;

const IS_READ = /(^|\/)(package\.json|pnpm-workspace\.yaml|binding\.gyp|Gemfile|requirements[^/]*)$/;
const isInput = kind(files.MANIFESTS, files.LOCKFILES, files.PACKAGE_MANAGER_CONFIG, ["*.patch"]);
const isFixture = kind(files.FIXTURES);

/** Whether the result of `setup` depends on a path. */
export type InstallInputs = (path: string) => boolean;

/**
 * The files on which the result of `setup` depends, if it does nothing but install; then two commits that agree on
 * these can share its result. Nothing, if it may read any file.
 */
export async function installInputs(
  setup: string | undefined,
  tree: Map<string, Entry>,
  repository: Repository,
): Promise<InstallInputs | undefined> {
  if (setup === undefined) return () => false;
  const commands = setup.trim().split(/\s*(?:&&|\n)\s*/);
  if (!commands.every((command) => INSTALL_ONLY.test(command))) return undefined;
  const manifests = [...tree].filter(([path, { mode }]) => IS_READ.test(path) && mode !== GITLINK && !isFixture(path));
  const contents = await readBlobs(
    repository,
    manifests.map(([, entry]) => entry.blob),
  );
  const ignoresScripts = commands.length === 1 && /--ignore-scripts(\s|=true|$)/.test(setup);
  const local: string[] = [];
  for (const [at, [path]] of manifests.entries()) {
    const content = String(contents[at]);
    const runsOwnCode =
      posix.basename(path) === "binding.gyp" ||
      Object.keys(packageScripts(content)).some((name) => LIFECYCLE.test(name));
    if (UNTRACEABLE.test(content) || (runsOwnCode && !ignoresScripts)) return undefined;
    local.push(
      ...[...content.matchAll(LOCAL_DEPENDENCY)].map(([, target = ""]) =>
        posix.join(posix.dirname(path), target).replace(/\/$/, ""),
      ),
    );
  }
  return (path) =>
    isInput(path) || local.some((target) => target === "." || path === target || path.startsWith(`${target}/`));
}
