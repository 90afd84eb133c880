import { makeCommit } from "../git/commits.ts";
import { blobSizes, type Change, changesBetween, GITLINK, readBlobs, treeHolds } from "../git/trees.ts";
import type { Withheld } from "../task/evidence.ts";
import { MOST_CHANGE_BYTES, MOST_CHANGED_FILES } from "../task/limits.ts";
import type { Sha } from "../task/task.ts";
import type { Site } from "./site.ts";

const LOOKUPS = 20;

/** What of a captured tree may leave the runner. The sandbox applied the limits too, but its word is not enough. */
export async function sift(site: Site, parent: Sha, tree: Sha): Promise<{ work: Sha; withheld: Withheld[] }> {
  const changes = await changesBetween(site.repository, parent, tree);
  const isLink = (change: Change): boolean => change.before?.mode === GITLINK || change.after?.mode === GITLINK;
  const written = changes.filter((change) => change.after && !isLink(change));
  const sizes = await blobSizes(
    site.repository,
    written.map((change) => change.after?.blob ?? ""),
  );
  if (changes.length > MOST_CHANGED_FILES || sizes.reduce((sum, size) => sum + size, 0) > MOST_CHANGE_BYTES) {
    return {
      work: parent,
      withheld: [
        { reason: "too-large", why: `the change is over ${MOST_CHANGED_FILES} files or ${MOST_CHANGE_BYTES} bytes` },
      ],
    };
  }
  const withheld: Withheld[] = [
    ...changes
      .filter(isLink)
      .map(({ path }): Withheld => ({ reason: "unpublishable", path, why: "it is a submodule" })),
    ...(await findSecrets(site, parent, written)),
  ];
  if (withheld.length === 0) return { work: tree, withheld };
  const writes = changes.filter((change) => !withheld.some(({ path }) => path === change.path));
  return {
    work: await makeCommit(site.repository, { parents: [parent], message: "sifted\n", at: 0, writes }),
    withheld,
  };
}

/** Credentials that these changes bring in. One that the parent already holds, such as a test's key, is not new. */
export async function findSecrets(
  { repository, scanner }: Site,
  parent: Sha,
  changes: readonly Change[],
): Promise<Withheld[]> {
  const contents = await readBlobs(
    repository,
    changes.map((change) => change.after?.blob ?? ""),
  );
  const found: Withheld[] = [];
  for (const [at, { path, before }] of changes.entries()) {
    const text = `${path}\n${contents[at]}`;
    const secrets = await scanner.find(text);
    const earlier =
      secrets.length > 0 && before && before.mode !== GITLINK
        ? `${path}\n${await readBlobs(repository, [before.blob])}`
        : "";
    const fresh = secrets.filter((secret) => secret.ours || !earlier.includes(text.slice(secret.from, secret.to)));
    for (const [nth, { from, to, kind, ours }] of fresh.entries()) {
      const longestLine = text
        .slice(from, to)
        .split("\n")
        .reduce((a, b) => (b.length > a.length ? b : a));
      if (!ours && nth < LOOKUPS && (await treeHolds(repository, parent, longestLine))) continue;
      found.push({
        reason: "secret",
        path,
        line: text.slice(0, from).split("\n").length - 1 || undefined,
        why: `it holds a credential (${kind})`,
      });
      break;
    }
  }
  return found;
}
