import { matcher } from "../contract/globs.ts";
import { makeCommit, type Write } from "../git/commits.ts";
import { blobSizes, type Change, changesBetween, type Entry, GITLINK, readBlobs } from "../git/trees.ts";
import type { ChangedFile } from "../task/evidence.ts";
import type { Sha } from "../task/task.ts";
import type { Site } from "../workspace/site.ts";
import { inlineTests, type ChangedFile as TextChange } from "./diff/read.ts";

/** Anything larger is generated, and reading it as code would only cost time. */
const MOST_TEXT_BYTES = 3_000_000;

/** A changed path, with its text on each side where it has any. */
export type Sorted = Change & {
  role: "test" | "docs" | "source";
  old: string | undefined;
  now: string | undefined;
  /** A source file whose own tests changed along with it. */
  hasInlineTests: boolean;
};

export async function sortChange({ repository, contract }: Site, base: Sha, head: Sha): Promise<Sorted[]> {
  const changes = await changesBetween(repository, base, head);
  const blobs = [
    ...new Set(
      changes
        .flatMap(({ before, after }) => [before, after])
        .flatMap((entry) => (entry && entry.mode !== GITLINK ? entry.blob : [])),
    ),
  ];
  const sizes = await blobSizes(repository, blobs);
  const small = blobs.filter((_, at) => (sizes[at] ?? 0) <= MOST_TEXT_BYTES);
  const texts = new Map(
    (await readBlobs(repository, small)).map((content, at) => [
      small[at],
      content.includes(0) ? undefined : content.toString(),
    ]),
  );
  const textOf = (entry: Entry | undefined): string | undefined => entry && texts.get(entry.blob);
  const [isTest, isDocs] = [matcher(contract.tests), matcher(contract.docs)];
  return changes.map((change) => {
    const { path } = change;
    const [old, now] = [textOf(change.before), textOf(change.after)];
    if (isTest(path) || isDocs(path))
      return { ...change, old, now, role: isTest(path) ? "test" : "docs", hasInlineTests: false };
    const [before, after] = [split(path, old), split(path, now)];
    const hasInlineTests = before.tests !== after.tests;
    const isTestsAlone = hasInlineTests && old !== undefined && now !== undefined && before.rest === after.rest;
    return { ...change, old, now, role: isTestsAlone ? "test" : "source", hasInlineTests };
  });
}

function split(path: string, text = ""): { tests: string; rest: string } {
  const regions = inlineTests(path, text);
  if (regions.length === 0) return { tests: "", rest: text.replace(/\s/g, "") };
  const isInside = (at: number): boolean => regions.some(([first, last]) => at + 1 >= first && at + 1 <= last);
  const lines = text.split("\n");
  return {
    tests: lines.filter((_, at) => isInside(at)).join("\n"),
    rest: lines
      .filter((_, at) => !isInside(at))
      .join("")
      .replace(/\s/g, ""),
  };
}

/** The text files as the diff reader takes them, with the two ends of a rename joined. */
export function textChanges(
  { contract }: Site,
  sorted: readonly Sorted[],
  files: readonly ChangedFile[],
): TextChange[] {
  const isTest = matcher(contract.tests);
  const byPath = new Map(sorted.map((change) => [change.path, change]));
  return files.flatMap(({ path, from }) => {
    const [source, target] = [byPath.get(from ?? path), byPath.get(path)];
    // A file that stopped being readable text must not look unchanged, so it reads as deleted.
    if (source?.old === undefined && target?.now === undefined) return [];
    return [
      { path, from, before: source?.old, after: target?.now, wasTest: isTest(from ?? path), isTest: isTest(path) },
    ];
  });
}

/** The head with these changes undone. It is only ever checked, never pushed. */
export function undoing({ repository }: Site, head: Sha, writes: readonly Write[]): Promise<Sha> {
  return makeCommit(repository, { parents: [head], message: "A mix of base and head\n", at: 0, writes });
}

export function reverts(changes: readonly Change[]): Write[] {
  return changes.map(({ path, before }) => ({ path, after: before }));
}
