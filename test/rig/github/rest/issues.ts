import { checkLength, checkPresent, found, invalid } from "../errors.ts";
import { reopen } from "../pulls.ts";
import { demand, type State } from "../state.ts";
import { checkText, close, comment, edit, openIssue, rename } from "../tracker.ts";
import type { Item, Json } from "../types.ts";
import { setLabels } from "./labels.ts";
import { created, itemFor, ok, page, type Routes } from "./route.ts";
import { commentJson, issueJson, userJson } from "./shapes.ts";

const REACTIONS = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"];

export function update(state: State, item: Item, changes: Json) {
  checkText(changes);
  if (changes.state === "open") reopen(state, item, state.settings.login);
  if (changes.state === "closed") close(state, item, state.settings.login);
  if (changes.title !== undefined) rename(state, item, state.settings.login, changes.title);
  if (changes.body !== undefined) edit(state, item, state.settings.login, changes.body ?? "");
}

function setLists(state: State, item: Item, { labels, assignees }: Json) {
  if (labels) setLabels(state, item, labels);
  if (assignees) item.assignees = assignees;
}

function commentFor(state: State, id: string, access: "read" | "write") {
  const match = found(state.comments.find((entry) => `${entry.id}` === id));
  itemFor(state, match.on, access);
  return match;
}

function commentText({ body }: Json): string {
  checkPresent("IssueComment", "body", body);
  checkLength("IssueComment", "body", body, 65_536);
  return body;
}

export const issueRoutes: Routes = {
  "POST /issues"({ state, body }) {
    demand(state, "write", "issues");
    checkText({ title: "", ...body });
    const issue = openIssue(state, state.settings.login, body.title, body.body ?? "");
    setLists(state, issue, body);
    return created(issueJson(state, issue));
  },
  "GET /issues/:number": ({ state }, number) => ok(issueJson(state, itemFor(state, number, "read"))),
  "PATCH /issues/:number"({ state, body }, number) {
    const item = itemFor(state, number, "write");
    update(state, item, body);
    setLists(state, item, body);
    return ok(issueJson(state, item));
  },
  "GET /issues/:number/comments": ({ state, url }, number) =>
    page(url, itemFor(state, number, "read").comments, (entry) => commentJson(state, entry)),
  "POST /issues/:number/comments": ({ state, body }, number) =>
    created(
      commentJson(state, comment(state, itemFor(state, number, "write"), state.settings.login, commentText(body))),
    ),
  "GET /issues/comments/:id": ({ state }, id) => ok(commentJson(state, commentFor(state, id, "read"))),
  "PATCH /issues/comments/:id"({ state, body }, id) {
    const target = commentFor(state, id, "write");
    edit(state, target, state.settings.login, commentText(body));
    return ok(commentJson(state, target));
  },
  "GET /issues/comments/:id/reactions": ({ state, url }, id) =>
    page(url, commentFor(state, id, "read").reactions, ({ by, ...rest }) => ({ ...rest, user: userJson(by) })),
  "POST /issues/comments/:id/reactions"({ state, body: { content } }, id) {
    const { reactions } = commentFor(state, id, "write");
    if (!REACTIONS.includes(content)) throw invalid("Reaction", { field: "content", code: "invalid" });
    const existing = reactions.find((reaction) => reaction.by === state.settings.login && reaction.content === content);
    const reaction = existing ?? { id: state.nextId(), by: state.settings.login, content };
    if (!existing) reactions.push(reaction);
    return { status: existing ? 200 : 201, body: { id: reaction.id, content, user: userJson(state.settings.login) } };
  },
};
