import type { Goal } from "../contract/schema.ts";
import { readBlockers } from "../task/issue/blockers.ts";
import { briefOfIssue } from "../task/issue/brief.ts";
import { readCriteria } from "../task/issue/criteria.ts";
import { visibleText } from "../task/issue/visible.ts";
import { isOurs } from "../task/marker.ts";
import type { Brief } from "../task/record.ts";
import { type Actor, type Issue, type IssueRef, refText, type Snapshot } from "../task/snapshot.ts";

export type SkipKind =
  | "in-progress"
  | "attempted"
  | "has-pull"
  | "assigned"
  | "parent"
  | "untrusted-label"
  | "untrusted-edit"
  | "no-criteria"
  | "blocked"
  | "waiting";

export type Skip = { kind: SkipKind; why: string };

/** What the snapshot would have to say before this could be decided. */
export type Unknowns = { logins: string[]; blockers: IssueRef[] };

export type Eligibility = { is: "eligible" } | { is: "skipped"; skip: Skip } | { is: "unknown"; unknowns: Unknowns };

export type Labelling = Issue["labellings"][number];

export function sameLabel(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function labellingOf(issue: Issue, label: string): Labelling | undefined {
  return issue.labellings.findLast((labelling) => sameLabel(labelling.label, label));
}

function skipped(kind: SkipKind, why: string): Eligibility {
  return { is: "skipped", skip: { kind, why } };
}

/** The logins among these whose access has not been looked up. */
export function unknownLogins(actors: readonly Actor[], { writers }: Snapshot): string[] {
  return actors.filter((actor): actor is string => actor !== undefined && !writers.has(actor));
}

function unknownAmong(actors: Actor[], snapshot: Snapshot): Eligibility | undefined {
  const logins = unknownLogins(actors, snapshot);
  return logins.length > 0 ? { is: "unknown", unknowns: { logins, blockers: [] } } : undefined;
}

export function isWriter(actor: Actor, snapshot: Snapshot): actor is string {
  return actor !== undefined && snapshot.writers.get(actor) === true;
}

/** Whether someone with write access vouched for the text as it stands. Missing evidence means no. */
export function trust(issue: Issue, labelling: Labelling | undefined, snapshot: Snapshot): Eligibility {
  const mend = "Someone with write access can read it, then remove the label and add it again.";
  if (!labelling) return skipped("untrusted-label", `GitHub does not say who labelled it. ${mend}`);
  const edits = issue.edits.filter((edit) => edit.at >= labelling.at);
  const unknown = unknownAmong([labelling.actor, ...edits.map((edit) => edit.actor)], snapshot);
  if (unknown) return unknown;
  const who = (actor: Actor): string =>
    actor === undefined ? "a bot or a deleted account" : `${actor}, who lacks write access`;
  if (!isWriter(labelling.actor, snapshot))
    return skipped("untrusted-label", `It was labelled by ${who(labelling.actor)}. ${mend}`);
  const edit = edits.find((each) => !isWriter(each.actor, snapshot));
  return edit
    ? skipped("untrusted-edit", `After it was labelled it was edited by ${who(edit.actor)}. ${mend}`)
    : { is: "eligible" };
}

type Reading = { author?: Actor; hasCriteria: boolean; blockers: IssueRef[] };
const readings = new WeakMap<Issue, [Reading, ...Reading[]]>();

/** The body, then the comments that bear on eligibility. Kept, since a plan is made again after each lookup. */
function readingsOf(issue: Issue): [Reading, ...Reading[]] {
  const read = (markdown: string, author?: Actor): Reading => {
    const text = visibleText(markdown);
    return { author, hasCriteria: readCriteria(text).length > 0, blockers: readBlockers(text) };
  };
  const found = readings.get(issue) ?? [
    read(issue.body),
    ...issue.comments
      .filter((comment) => !isOurs(comment.body))
      .map((comment) => read(comment.body, comment.author))
      .filter((each) => each.hasCriteria || each.blockers.length > 0),
  ];
  readings.set(issue, found);
  return found;
}

/** The checks that need no further request come first, so that an idle run stays cheap. */
export function eligibility(
  issue: Issue,
  labelling: Labelling | undefined,
  goal: Goal,
  snapshot: Snapshot,
): Eligibility {
  const numbers = (list: number[]): string => list.map((number) => `#${number}`).join(", ");
  if (issue.openPulls.length > 0)
    return skipped("has-pull", `It has an open pull request, ${numbers(issue.openPulls)}.`);
  if (issue.assigned) return skipped("assigned", "It is assigned to someone.");
  if (issue.isParent) return skipped("parent", "It has sub-issues. Label those instead.");
  if (issue.openBlockers.length > 0) return skipped("blocked", `It is blocked by ${numbers(issue.openBlockers)}.`);

  const [body, ...comments] = readingsOf(issue);
  const unknownAuthor = unknownAmong(
    comments.map((comment) => comment.author),
    snapshot,
  );
  if (unknownAuthor) return unknownAuthor;
  const texts = [body, ...comments.filter((comment) => isWriter(comment.author, snapshot))];
  if (goal.criteria === "required" && !texts.some((text) => text.hasCriteria)) {
    return skipped(
      "no-criteria",
      'It has no acceptance criteria. Add a heading "Acceptance criteria" with a list under it.',
    );
  }

  const blockers = texts
    .flatMap((text) => text.blockers)
    .filter((ref) => ref.repository || ref.number !== issue.number);
  const unread = blockers.filter((ref) => !snapshot.blockers.has(refText(ref)));
  if (unread.length > 0) return { is: "unknown", unknowns: { logins: [], blockers: unread } };
  const standing = blockers.map(refText).filter((ref) => snapshot.blockers.get(ref) !== "closed");
  const named = standing.map((ref) => (snapshot.blockers.get(ref) === "open" ? ref : `${ref} (which cannot be found)`));
  if (named.length > 0) return skipped("blocked", `It is blocked by ${[...new Set(named)].join(", ")}.`);
  return trust(issue, labelling, snapshot);
}

/** The issues in this repository that its body says it is blocked by. */
export function writtenBlockers(issue: Issue): IssueRef[] {
  return readingsOf(issue)[0].blockers.filter((ref) => !ref.repository && ref.number !== issue.number);
}

/** Comments whose authors have not been looked up are left out, like those of outsiders. */
export function briefFor(issue: Issue, goal: Goal, snapshot: Snapshot): Brief {
  const comments = issue.comments.flatMap(({ author, body }) =>
    isWriter(author, snapshot) && !isOurs(body) ? [{ author, body }] : [],
  );
  return briefOfIssue({ title: issue.title, body: issue.body, comments }, goal);
}
