import type { Outline, Step, Test } from "./types.ts";

/** The test, then each suite around it, then its file. */
export function lineage(test: Test): Test[] {
  return test.parent ? [test, ...lineage(test.parent)] : [test];
}

/** The test, then every test within it. */
export function within(test: Test): Test[] {
  return [test, ...test.children.flatMap(within)];
}

export function stepsWithin(test: Test): Step[] {
  return within(test).flatMap((each) => each.steps);
}

export function topLevel(file: Outline): Step[] {
  return file.steps.filter((step) => !step.scope.owner);
}

/** The steps directly inside a step's blocks. */
export function childrenOf(step: Step): Step[] {
  return step.scopes.flatMap((scope) => scope.steps);
}
