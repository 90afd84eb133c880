import { type Scope, scopeRule } from "../contract/scope.ts";
import type { Sha } from "../task/task.ts";
import type { Baseline, Rewrites } from "./inside/protocol.ts";

export function baselineOf(commit: Sha, scope: Scope, surveys: readonly Rewrites[]): Baseline {
  const whyNot = scopeRule(scope);
  const rewrites = surveys.map((each) => notTheAgents(each, whyNot));
  return {
    commit,
    scope,
    rewrites: {
      created: rewrites.flatMap((each) => each.created),
      modified: rewrites.flatMap((each) => each.modified),
    },
  };
}

/** In scope, only what is certainly a by-product may be left out of the agent's work. */
function notTheAgents({ created, modified, isRed }: Rewrites, whyNot: (path: string) => string | undefined): Rewrites {
  const isOutOfScope = (path: string): boolean => whyNot(path.endsWith("/") ? `${path}file` : path) !== undefined;
  const isItemised = (path: string): boolean =>
    path.endsWith("/") && created.some((other) => other !== path && other.startsWith(path));
  return {
    created: created.filter((path) => isOutOfScope(path) || (path.endsWith("/") ? !isItemised(path) : !isRed)),
    modified: modified.filter(([path]) => isOutOfScope(path) || !isRed),
  };
}
