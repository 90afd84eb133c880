import * as files from "../../contract/files.ts";
import { matcher } from "../../contract/globs.ts";
import { scopeRule } from "../../contract/scope.ts";
import type { Folder } from "./folder.ts";
import { cargoProject } from "./projects/cargo.ts";
import { goProject } from "./projects/go.ts";
import { nodeProject } from "./projects/node.ts";
import { enter, type Project } from "./projects/project.ts";
import { pythonProject } from "./projects/python.ts";

/** Everything that the written files say about this repository. */
export type Survey = Omit<Project, "kind" | "sources"> & { kinds: string[]; scope: string[] };

const NOT_SOURCE = /^(\..*|node_modules|vendor|third[-_]party|dist|build|out|target|coverage|venv)$/;
const NO_PROJECT = /^(docs?|examples?|samples?|tests?|fixtures|testdata)$/;
/** Red, so that a run stops before it spends anything. */
const NO_VERIFY = "echo 'Set verify in the contract to the command that runs the tests.' && false";
const isTestOrDoc = matcher([...files.TESTS, "{doc,docs}/**"]);

export function survey(repository: Folder): Survey {
  const found = findProjects(repository);
  // A manifest with no tests, beside one with some, is there for a formatter or the like.
  const projects = found.some(isTested) ? found.filter(isTested) : found;
  const doubts = projects.flatMap((project) => project.doubts);
  const verify = projects.flatMap((project) => project.verify);
  if (projects.length === 0)
    doubts.push("No npm, pnpm, yarn, uv, pip, Go or Cargo project was found. Add setup, and any toolchain's steps.");
  if (verify.length === 0 && /^test\s*:/m.test(repository.text("Makefile"))) verify.push("make test");
  if (verify.length === 0) doubts.push("No command that runs tests was found. No work starts until you set verify.");
  const scope = scopeOf(
    repository,
    projects.flatMap((project) => project.sources),
  );
  if (scope.length === 0) doubts.push("No source files were found, so scope allows everything. Narrow it.");
  const steps = projects.flatMap((project) => project.steps);
  return {
    kinds: projects.map((project) => project.kind),
    steps: steps.filter(([first], at) => steps.findIndex((step) => step[0] === first) === at),
    setup: projects.flatMap((project) => project.setup),
    verify: verify.length > 0 ? verify : [NO_VERIFY],
    scope: scope.length > 0 ? [...scope, ...["README.md"].filter((name) => repository.has(name))] : ["**"],
    doubts: [...new Set(doubts)],
  };
}

function isTested(project: Project): boolean {
  return project.verify.length > 0;
}

function projectsIn(folder: Folder): Project[] {
  return [nodeProject, pythonProject, goProject, cargoProject].flatMap((recognise) => recognise(folder) ?? []);
}

/** Those at the root or, where it has none with tests, those one folder down. */
function findProjects(repository: Folder): Project[] {
  const atRoot = projectsIn(repository);
  if (atRoot.some(isTested)) return atRoot;
  const below = repository
    .folders()
    .filter((name) => !NOT_SOURCE.test(name) && !NO_PROJECT.test(name))
    .flatMap((name) =>
      projectsIn(repository.within(name)).map((project) => ({
        ...project,
        kind: `${project.kind} (in ${name})`,
        setup: [enter(name), ...project.setup, "cd .."],
        verify: project.verify.map((command) => `${enter(name)} && ${command}`),
      })),
    );
  return [...atRoot, ...below];
}

function scopeOf(repository: Folder, sources: string[]): string[] {
  const whyNot = scopeRule({ patterns: ["**"], scripts: [] });
  const extension = (path: string): string => path.slice(path.lastIndexOf(".") + 1);
  const isSource = (path: string): boolean => sources.includes(extension(path));
  const holdsWork = (name: string): boolean =>
    sources.length === 0 ||
    repository.within(name).paths.some((path) => isSource(path) || isTestOrDoc(`${name}/${path}`));
  const folders = repository.folders().filter((name) => !NOT_SOURCE.test(name) && holdsWork(name));
  const atRoot = repository.paths.filter((path) => !/^\.|\/|\.config\./.test(path) && isSource(path) && !whyNot(path));
  return [
    ...folders.map((name) => `${name.replace(/[*?[\]{}!]/g, "\\$&")}/**`),
    ...new Set(atRoot.map((path) => `*.${extension(path)}`)),
  ];
}
