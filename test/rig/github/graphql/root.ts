import { found, Refusal } from "../errors.ts";
import { setDraft } from "../pulls.ts";
import { demand, FULL_NAME, NAME, nodeId, type State, sameName } from "../state.ts";
import { findLabel } from "../tracker.ts";
import type { Issue, Item, Json } from "../types.ts";
import { connection, itemConnection } from "./connection.ts";
import { itemView, pullConnection } from "./items.ts";
import { gitFields } from "./objects.ts";
import { labelView } from "./writing.ts";

export function root(state: State) {
  function byId<T extends Item>(items: T[], id: string) {
    const match = items.find((item) => nodeId(item) === id);
    return found(match, `Could not resolve to a node with the global id of '${id}'`);
  }

  function changeDraft({ input }: Json, draft: boolean) {
    demand(state, "write", "pull-requests");
    demand(state, "write", "contents");
    const pull = byId(state.pulls, input.pullRequestId);
    setDraft(state, pull, state.settings.login, draft);
    return { clientMutationId: input.clientMutationId ?? null, pullRequest: itemView(state, pull) };
  }

  return {
    // Unlike an author, the viewer keeps its suffix.
    viewer: { login: state.settings.login },
    node: ({ id }: Json) => itemView(state, byId([...state.items.values()], id)),
    repository({ owner, name }: Json) {
      if (sameName(`${owner}/${name}`, FULL_NAME)) return repositoryView(state);
      throw new Refusal(404, `Could not resolve to a Repository with the name '${owner}/${name}'.`);
    },
    markPullRequestReadyForReview: (args: Json) => changeDraft(args, false),
    convertPullRequestToDraft: (args: Json) => changeDraft(args, true),
  };
}

function repositoryView(state: State) {
  function byNumber(number: number, what: string, kind?: Item["kind"]) {
    const item = state.items.get(number);
    if (item && item.kind === (kind ?? item.kind)) return itemView(state, item);
    throw new Refusal(404, `Could not resolve to ${what} with the number of ${number}.`);
  }

  function issues(all: Issue[], args: Json) {
    demand(state, "read", "issues");
    return itemConnection(all, args, (issue) => itemView(state, issue));
  }

  return {
    ...gitFields(state),
    id: "R_1",
    name: NAME,
    nameWithOwner: FULL_NAME,
    url: `${state.url}/${FULL_NAME}`,
    isPrivate: true,
    planFeatures: { draftPullRequests: true },
    label({ name }: Json) {
      const label = findLabel(state, name);
      if (!label) return null;
      const labelled = () => state.issues.filter((issue) => issue.labels.includes(label.name));
      return { ...labelView(label), issues: (args: Json) => issues(labelled(), args) };
    },
    labels(args: Json) {
      const query = (args.query ?? "").toLowerCase();
      const matching = state.labels.filter(({ name, description }) =>
        `${name}\n${description ?? ""}`.toLowerCase().includes(query),
      );
      return connection(matching, args, labelView);
    },
    issues: (args: Json) => issues(state.issues, args),
    pullRequests: (args: Json) => pullConnection(state, state.pulls, args),
    issue: ({ number }: Json) => byNumber(number, "an Issue", "issue"),
    pullRequest: ({ number }: Json) => byNumber(number, "a PullRequest", "pull"),
    issueOrPullRequest: ({ number }: Json) => byNumber(number, "an issue or pull request"),
  };
}
