import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { CACHE } from "../../../rig/tools.ts";
import { inFolder, timed } from "../../measure.ts";
import type { Case, Files, Project } from "../case.ts";

export type Library = {
  name: string;
  verify: string;
  /** Which of its devDependencies the tests load. */
  uses: string[];
  pairs: [older: string, newer: string][];
};

/** Settings and manifests, which no agent may change under a scope of `**`. */
const GUARDED = /(^|\/)(\.[^/]+(\/|$)|(package(-lock)?\.json|tsconfig[^/]*|[^/]+\.config\.\w+|AGENTS\.md|CLAUDE\.md)$)/;

/** Bundles and coverage reports get published, but are never committed. */
const IGNORED = "node_modules\n/dist\n/coverage\n";

async function release(name: string, version: string): Promise<Files> {
  const shelf = join(CACHE, "releases");
  const root = join(shelf, `${name.replace("/", "+")}@${version}`);
  if (!existsSync(root)) {
    const staged = `${root}.${process.pid}`;
    mkdirSync(staged, { recursive: true });
    const unpack = 'tar xzf "$(npm pack --silent "$1")" --strip-components=1 -C "$2"';
    await inFolder((cwd) => timed(["sh", "-c", unpack, "sh", `${name}@${version}`, staged], { cwd }));
    renameSync(staged, root);
  }
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter(
    (path) => !path.startsWith("node_modules/") && statSync(join(root, path)).isFile(),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path))]));
}

export function pick(files: Files, wanted: (path: string) => boolean): Files {
  return Object.fromEntries(Object.entries(files).filter(([path]) => wanted(path)));
}

/** What both releases need in order to run their tests, and no more, which keeps the install short. */
function leanManifest(library: Library, releases: Files[]) {
  const [older, newer] = releases.map((files) => JSON.parse(String(files["package.json"])));
  const tools = Object.entries({ ...older.devDependencies, ...newer.devDependencies });
  const { name, type, main, exports, browser } = older;
  const dependencies = { ...older.dependencies, ...newer.dependencies };
  const devDependencies = Object.fromEntries(tools.filter(([tool]) => library.uses.includes(tool)));
  const scripts = { test: library.verify };
  return JSON.stringify({ name, type, main, exports, browser, scripts, dependencies, devDependencies }, null, 2);
}

export function projectOf(library: Library): Project {
  const setup = "npm install --ignore-scripts --no-package-lock --no-audit --no-fund --prefer-offline";
  return { name: library.name, verify: "npm test", setup };
}

export const nameOf = (library: Library, newer: string) => `fix/${library.name}@${newer}`;

export async function replay(library: Library, [from, to]: [string, string]): Promise<Case> {
  const [older, newer] = await Promise.all([release(library.name, from), release(library.name, to)]);
  const base = { ...older, ".gitignore": IGNORED, "package.json": leanManifest(library, [older, newer]) };
  return {
    name: nameOf(library, to),
    project: projectOf(library),
    goal: "issues",
    request: `Fix what ${library.name} ${to} fixes`,
    base,
    head: { ...pick(newer, (path) => !GUARDED.test(path)), ...pick(base, (path) => GUARDED.test(path)) },
  };
}
