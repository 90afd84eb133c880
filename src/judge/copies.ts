import { matcher } from "../contract/globs.ts";
import { findInTree } from "../git/trees.ts";
import type { Evidence } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import type { Site } from "../workspace/site.ts";
import type { Sorted } from "./change.ts";

const DEFINITION =
  /^(?:(?:export |default |pub |async )*(?:function|def|fn|func|class) |export (?:const|let) |(?:module\.)?exports\.)(\w{3,})/gm;
const EVERYWHERE = /^(main|init|new|run|setup|handler|default|Page|Layout|GET|POST)$/;
const MOST_NAMES = 20;

/**
 * A name that new files define although existing code already does. When no existing code changed, the tests of such
 * files fail on the base only because they are absent there, and the code that runs is as it was.
 */
export async function findCopy(
  { repository, contract }: Site,
  base: Sha,
  added: readonly Sorted[],
): Promise<Evidence["copy"]> {
  const isOther = matcher([...contract.tests, ...contract.docs]);
  const definitions = added.flatMap(({ path, now = "" }) =>
    [...now.matchAll(DEFINITION)].map((match) => ({
      path,
      name: match[1] ?? "",
      line: now.slice(0, match.index).split("\n").length,
    })),
  );
  for (const definition of definitions.filter(({ name }) => !EVERYWHERE.test(name)).slice(0, MOST_NAMES)) {
    const found = await findInTree(repository, base, definition.name);
    const original = found.find(
      ({ path, text }) =>
        !isOther(path) && [...text.matchAll(DEFINITION)].some((match) => match[1] === definition.name),
    );
    if (original) return { ...definition, original: original.path };
  }
  return undefined;
}
