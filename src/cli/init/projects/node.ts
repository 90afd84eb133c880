import type { Folder } from "../folder.ts";
import { type Manager, nodeTests } from "./node-tests.ts";
import { type Project, pinnedVersion, plainWord, type Step, uses } from "./project.ts";

const USUAL_NODE = "24";
/** The pnpm that writes each version of its lockfile. */
const PNPM_FOR_LOCKFILE: Record<string, string> = { 5: "7", 6: "8" };
const USUAL_PNPM = "10";

export function nodeProject(folder: Folder): Project | undefined {
  if (!folder.has("package.json")) return undefined;
  const [, named, version] = /^(\w+)@([\w.-]+)/.exec(String(folder.value("package.json", "packageManager"))) ?? [];
  const manager = managerOf(folder, named, version);
  const { verify, doubts } = nodeTests(folder, manager);
  if (named === "bun" || folder.has("bun.lock", "bun.lockb"))
    doubts.push("Bun is not recognised, so setup and verify use npm. Change them, and add a step that installs Bun.");
  if (verify.length > 0 && folder.value("package.json", "scripts", "build"))
    doubts.push("package.json has a build script. If the tests need its output, add it to setup.");
  return {
    kind: manager === "berry" ? "yarn" : manager,
    steps: [
      uses("actions/setup-node", { "node-version": nodeVersion(folder) }),
      ...installer(folder, manager, version),
    ],
    setup: [install(folder, manager)],
    verify,
    sources: ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro", "css", "scss", "html"],
    doubts,
  };
}

function managerOf(folder: Folder, named: string | undefined, version: string | undefined): Manager {
  const name = named ?? managerByFiles(folder);
  if (name === "pnpm") return "pnpm";
  if (name !== "yarn") return "npm";
  const isClassic = version ? version.startsWith("1.") : !/^__metadata:/m.test(folder.text("yarn.lock"));
  return isClassic ? "yarn" : "berry";
}

function managerByFiles(folder: Folder): string {
  if (folder.has("pnpm-lock.yaml", "pnpm-workspace.yaml")) return "pnpm";
  return folder.has("yarn.lock") ? "yarn" : "npm";
}

function nodeVersion(folder: Folder): string {
  const range = folder.value("package.json", "engines", "node");
  const hasCeiling = typeof range === "string" && /^[\w\s.^~<>=|*-]+$/.test(range) && !/^(>[^<|]*|\*)$/.test(range);
  return (
    pinnedVersion(folder, [".nvmrc", ".node-version"], "nodejs|node") ??
    plainWord(folder.value("package.json", "volta", "node")) ??
    (hasCeiling ? range : USUAL_NODE)
  );
}

function installer(folder: Folder, manager: Manager, version: string | undefined): Step[] {
  if (manager === "pnpm") {
    const format = /^lockfileVersion: ['"]?(\d+)/m.exec(folder.text("pnpm-lock.yaml"))?.[1] ?? "";
    return [uses("pnpm/action-setup", { version: version ?? PNPM_FOR_LOCKFILE[format] ?? USUAL_PNPM })];
  }
  // Hosted runners have Yarn 1, which hands over to a Yarn that is committed. Node 25 and later come without Corepack.
  const needsCorepack = manager === "berry" && !folder.value(".yarnrc.yml", "yarnPath");
  return needsCorepack ? [["run: npm install --global --force corepack@0.34 && corepack enable yarn"]] : [];
}

function install(folder: Folder, manager: Manager): string {
  if (manager === "npm") return folder.has("package-lock.json", "npm-shrinkwrap.json") ? "npm ci" : "npm install";
  if (manager === "pnpm") return `pnpm install --${folder.has("pnpm-lock.yaml") ? "" : "no-"}frozen-lockfile`;
  if (!folder.has("yarn.lock")) return manager === "yarn" ? "yarn install" : "yarn install --no-immutable";
  return manager === "yarn" ? "yarn install --frozen-lockfile" : "yarn install --immutable";
}
