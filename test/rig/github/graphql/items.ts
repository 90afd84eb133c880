import { found } from "../errors.ts";
import { linkedIssues } from "../pulls.ts";
import { demand, FULL_NAME, nodeId, OWNER, type State, scopeOf, urlOf } from "../state.ts";
import type { Issue, Item, Json, Pull } from "../types.ts";
import { connection, itemConnection, stateOf } from "./connection.ts";
import { actorView, commentView, namedLabelView, reviewView, timeline, writingView } from "./writing.ts";

const CHANGE_TYPES: Record<string, string> = { A: "ADDED", D: "DELETED", R: "RENAMED" };

export function itemView(state: State, item: Item): object {
  demand(state, "read", scopeOf(item));
  return {
    ...writingView(item, ""),
    id: nodeId(item),
    number: item.number,
    title: item.title,
    url: urlOf(state, item),
    state: stateOf(item),
    closed: item.state === "closed",
    closedAt: item.closedAt,
    updatedAt: item.updatedAt,
    repository: { nameWithOwner: FULL_NAME },
    assignees: (args: Json) => connection(item.assignees, args, actorView),
    labels: (args: Json) => connection(item.labels, args, (name) => namedLabelView(state, name)),
    comments: (args: Json) => connection(item.comments, args, (comment) => commentView(state, item, comment)),
    timelineItems: (args: Json) => timeline(state, item, args),
    ...(item.kind === "issue" ? issueFields(state, item) : pullFields(state, item)),
  };
}

export function pullConnection(state: State, pulls: Pull[], args: Json) {
  demand(state, "read", "pull-requests");
  const { headRefName, baseRefName } = args;
  const matching = pulls.filter(({ head, base }) => head === (headRefName ?? head) && base === (baseRefName ?? base));
  return itemConnection(matching, args, (pull) => itemView(state, pull));
}

function issueFields(state: State, issue: Issue) {
  const items = (numbers: number[]) => numbers.map((number) => found(state.items.get(number)));
  const open = (numbers: number[]) => items(numbers).filter((item) => item.state === "open").length;
  const view = (item: Item) => itemView(state, item);
  return {
    __typename: "Issue",
    blockedBy: (args: Json) => connection(items(issue.blockedBy), args, view),
    subIssues: (args: Json) => connection(items(issue.subIssues), args, view),
    issueDependenciesSummary: () => ({ blockedBy: open(issue.blockedBy), totalBlockedBy: issue.blockedBy.length }),
    subIssuesSummary() {
      const total = issue.subIssues.length;
      const completed = total - open(issue.subIssues);
      return { total, completed, percentCompleted: total && Math.floor((100 * completed) / total) };
    },
    parent() {
      const parent = state.issues.find(({ subIssues }) => subIssues.includes(issue.number));
      return parent ? view(parent) : null;
    },
    closedByPullRequestsReferences(args: Json) {
      const { includeClosedPrs } = args;
      // A merged pull request is listed either way: only those closed unmerged are left out.
      const candidates = state.pulls.filter((pull) => includeClosedPrs || stateOf(pull) !== "CLOSED");
      const linked = candidates.filter((pull) => linkedIssues(state, pull).includes(issue.number));
      return connection(linked, args, view);
    },
  };
}

function pullFields(state: State, pull: Pull) {
  const { repository } = state;
  return {
    __typename: "PullRequest",
    isDraft: pull.draft,
    merged: pull.mergedAt !== null,
    mergedAt: pull.mergedAt,
    headRefName: pull.head,
    headRefOid: pull.headSha,
    baseRefName: pull.base,
    baseRefOid: pull.baseSha,
    isCrossRepository: pull.fork !== null,
    headRepositoryOwner: { __typename: "User", login: pull.fork ?? OWNER },
    mergeable() {
      if (pull.state === "closed") return "UNKNOWN";
      return repository.mergeTree(pull.baseSha, pull.headSha) ? "MERGEABLE" : "CONFLICTING";
    },
    files: (args: Json) =>
      connection(repository.changes(pull.baseSha, pull.headSha), args, ({ path, letter }) => ({
        path,
        changeType: CHANGE_TYPES[letter] ?? "MODIFIED",
      })),
    reviews(args: Json) {
      const { states } = args;
      const matching = pull.reviews.filter((review) => !states || states.includes(review.state));
      return connection(matching, args, reviewView);
    },
  };
}
