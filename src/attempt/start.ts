import { mergeInto } from "../git/commits.ts";
import type { Repository } from "../git/repository.ts";
import type { Progress, Sha } from "../task/task.ts";

export type Attempting = Extract<Progress, { at: "attempting" }>;

/** Where an attempt's edits begin, the base they will be judged from, and the files that a merge left in conflict. */
export type Start = { commit: Sha; base: Sha; conflicts: string[] };

/** The same progress always gives the same start, so a checkpoint's patch applies on any runner. */
export async function startOf(repository: Repository, { base, parent, asked }: Attempting): Promise<Start> {
  if (asked?.merge === undefined) return { commit: parent, base, conflicts: [] };
  return { ...(await mergeInto(repository, parent, asked.merge, base)), base: asked.merge };
}
