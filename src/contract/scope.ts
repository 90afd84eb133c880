import { posix } from "node:path";
import * as files from "./files.ts";
import { glob, kind, type Matcher, matcher } from "./globs.ts";

/** Plain JSON, so that `nightloop-scope` in the sandbox applies the same rule as the gate. */
export type Scope = {
  patterns: readonly string[];
  /** The files that `verify` or `setup` executes. */
  scripts: readonly string[];
};

const isForbidden = kind(files.WORKFLOWS_AND_CONTRACT);
const isFixture = kind(files.FIXTURES);
const isConftest = kind(["conftest.py"]);

const GUARDED: { what: string; matches: Matcher; evenInFixtures?: true }[] = [
  { what: "a manifest", matches: kind(files.MANIFESTS) },
  { what: "a lockfile", matches: kind(files.LOCKFILES) },
  { what: "package-manager configuration", matches: kind(files.PACKAGE_MANAGER_CONFIG) },
  { what: "test configuration", matches: kind(files.TEST_CONFIG) },
  // pytest loads this from every folder it walks.
  { what: "test configuration", matches: isConftest, evenInFixtures: true },
  { what: "lint or type-check configuration", matches: kind(files.LINT_CONFIG) },
  { what: "agent instructions", matches: kind(files.AGENT_INSTRUCTIONS), evenInFixtures: true },
  { what: "git configuration", matches: kind(files.GIT_SETTINGS), evenInFixtures: true },
];

/** Gives, for a path, why an agent may not change it, or nothing if it may. */
export function scopeRule({ patterns, scripts }: Scope): (path: string) => string | undefined {
  const inScope = matcher(patterns);
  const spelling = patterns
    .filter((pattern) => !pattern.startsWith("!") && !/[*?]/.test(posix.basename(pattern)))
    .map((pattern) => glob(pattern));
  return (path) => {
    if (isForbidden(path)) return "workflows, actions and the contract are never in scope";
    if (!inScope(path)) return "outside the goal's scope";
    const what = scripts.includes(path)
      ? "a script that verify or setup runs"
      : GUARDED.find(({ matches, evenInFixtures }) => matches(path) && (evenInFixtures || !isFixture(path)))?.what;
    if (what === undefined || spelling.some((matches) => matches(path))) return undefined;
    return `${what}, which is in scope only when a pattern spells out its file name`;
  };
}
