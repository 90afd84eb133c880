// What issues and pull requests have in common. People and the API both come through here, so the same rules hold.
import { checkLength, checkNoEmoji, checkPresent, found, invalid } from "./errors.ts";
import { mentionsIn } from "./references.ts";
import { type State, sameName } from "./state.ts";
import type { Comment, Event, Issue, Item, Writing } from "./types.ts";

type By = string | null;
type Happening<E = Event> = E extends Event ? Omit<E, "id" | "by" | "at"> : never;

export function checkText({ title, body }: { title?: string; body?: string | null }) {
  if (title !== undefined) checkPresent("Issue", "title", title);
  checkLength("Issue", "title", title, 256);
  checkLength("Issue", "body", body, 65_536);
}

export function record(state: State, item: Item, by: By, event: Happening) {
  item.updatedAt = state.clock.tick();
  item.events.push({ ...event, id: state.nextId(), by, at: item.updatedAt });
}

function notify(state: State, on: number, by: By, body: string, previous = "") {
  const told = mentionsIn(previous);
  for (const login of mentionsIn(body)) if (!told.includes(login)) state.mentions.push({ login, by, on });
}

export function write(state: State, on: number, author: By, body: string): Writing {
  notify(state, on, author, body);
  return { id: state.nextId(), author, body, createdAt: state.clock.tick(), edits: [] };
}

export function newItem(state: State, by: By, title: string, body: string) {
  const number = state.items.size + 1;
  const writing = write(state, number, by, body);
  const lists = { labels: [], assignees: [], comments: [], events: [] };
  return { ...writing, ...lists, number, title, state: "open" as const, updatedAt: writing.createdAt, closedAt: null };
}

export function openIssue(state: State, by: By, title: string, body: string) {
  const issue: Issue = { ...newItem(state, by, title, body), kind: "issue", blockedBy: [], subIssues: [] };
  state.items.set(issue.number, issue);
  state.issues.push(issue);
  return issue;
}

export function edit(state: State, target: Item | Comment, by: By, body: string) {
  if (body === target.body) return;
  const item = "on" in target ? found(state.items.get(target.on)) : target;
  notify(state, item.number, by, body, target.body);
  // The first edit also puts the original text in the history.
  if (target.edits.length === 0) target.edits.push({ by: target.author, at: target.createdAt, body: target.body });
  item.updatedAt = state.clock.tick();
  target.edits.push({ by, at: item.updatedAt, body });
  target.body = body;
}

export function rename(state: State, item: Item, by: By, title: string) {
  if (title === item.title) return;
  record(state, item, by, { type: "RenamedTitleEvent", previousTitle: item.title, currentTitle: title });
  item.title = title;
}

export function comment(state: State, item: Item, by: By, body: string) {
  const made: Comment = { ...write(state, item.number, by, body), on: item.number, isMinimized: false, reactions: [] };
  item.updatedAt = made.createdAt;
  item.comments.push(made);
  state.comments.push(made);
  return made;
}

export function close(state: State, item: Item, by: By) {
  if (item.state === "closed") return;
  record(state, item, by, { type: "ClosedEvent" });
  Object.assign(item, { state: "closed", closedAt: item.updatedAt });
}

export const findLabel = (state: State, name: string) => state.labels.find((label) => sameName(label.name, name));

export function createLabel(state: State, name: string, color = "ededed", description: string | null = null) {
  checkPresent("Label", "name", name);
  checkLength("Label", "name", name, 50);
  checkLength("Label", "description", description, 100);
  checkNoEmoji("Label", "description", description);
  if (!/^[\da-f]{6}$/i.test(color)) throw invalid("Label", { field: "color", code: "invalid" });
  if (findLabel(state, name)) throw invalid("Label", { field: "name", code: "already_exists" });
  const made = { id: state.nextId(), name, color, description };
  state.labels.push(made);
  return made;
}

export function label(state: State, item: Item, by: By, wanted: string) {
  const { name } = findLabel(state, wanted) ?? createLabel(state, wanted);
  if (item.labels.includes(name)) return;
  item.labels.push(name);
  record(state, item, by, { type: "LabeledEvent", label: name });
}

export function unlabel(state: State, item: Item, by: By, unwanted: string) {
  const held = item.labels.find((name) => sameName(name, unwanted));
  const name = found(held, "Label does not exist");
  item.labels.splice(item.labels.indexOf(name), 1);
  record(state, item, by, { type: "UnlabeledEvent", label: name });
}
