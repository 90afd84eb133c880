import { found } from "../errors.ts";
import { BOT, FULL_NAME, isBot, NAME, nodeId, OWNER, type State, urlOf } from "../state.ts";
import { findLabel } from "../tracker.ts";
import type { Comment, Item, Label, Pull, Status } from "../types.ts";

export const userJson = (login: string | null) => ({
  login: login ?? "ghost",
  type: isBot(login ?? "") ? "Bot" : "User",
});
export const labelJson = (label: Label) => ({ ...label, node_id: `LA_${label.id}` });
export const labelsJson = (state: State, item: Item) =>
  item.labels.map((name) => labelJson(found(findLabel(state, name))));

export function issueJson(state: State, item: Item) {
  return {
    id: item.id,
    node_id: nodeId(item),
    number: item.number,
    html_url: urlOf(state, item),
    title: item.title,
    body: item.body || null,
    state: item.state,
    user: userJson(item.author),
    labels: labelsJson(state, item),
    assignees: item.assignees.map(userJson),
    created_at: item.createdAt,
    updated_at: item.updatedAt,
    closed_at: item.closedAt,
    pull_request: item.kind === "pull" ? { html_url: urlOf(state, item), merged_at: item.mergedAt } : undefined,
  };
}

export function pullJson(state: State, pull: Pull) {
  const owner = pull.fork ?? OWNER;
  return {
    ...issueJson(state, pull),
    pull_request: undefined,
    draft: pull.draft,
    merged_at: pull.mergedAt,
    head: {
      ref: pull.head,
      sha: pull.headSha,
      label: `${owner}:${pull.head}`,
      repo: { full_name: `${owner}/${NAME}` },
    },
    base: { ref: pull.base, sha: pull.baseSha, label: `${OWNER}:${pull.base}`, repo: { full_name: FULL_NAME } },
  };
}

export function commentJson(state: State, comment: Comment) {
  return {
    id: comment.id,
    node_id: `IC_${comment.id}`,
    html_url: `${urlOf(state, found(state.items.get(comment.on)))}#issuecomment-${comment.id}`,
    body: comment.body,
    user: userJson(comment.author),
    created_at: comment.createdAt,
    updated_at: comment.edits.at(-1)?.at ?? comment.createdAt,
  };
}

export function statusJson({ id, state, context, description, targetUrl, createdAt }: Status) {
  return { id, state, context, description, target_url: targetUrl, created_at: createdAt, creator: userJson(BOT) };
}
