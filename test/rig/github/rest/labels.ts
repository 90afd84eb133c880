import { found } from "../errors.ts";
import { demand, may, type State, sameName } from "../state.ts";
import { createLabel, findLabel, label, unlabel } from "../tracker.ts";
import type { Item, Json } from "../types.ts";
import { created, itemFor, ok, page, type Routes } from "./route.ts";
import { labelJson, labelsJson } from "./shapes.ts";

/** The repository's labels come with either permission. */
function demandEither(state: State, access: "read" | "write") {
  if (!may(state, access, "pull-requests")) demand(state, access, "issues");
}

function namesIn(body: Json): string[] {
  const labels: (string | { name: string })[] = Array.isArray(body) ? body : (body.labels ?? []);
  return labels.map((entry) => (typeof entry === "string" ? entry : entry.name));
}

export function setLabels(state: State, item: Item, body: Json) {
  const names = namesIn(body);
  const unwanted = item.labels.filter((held) => !names.some((name) => sameName(name, held)));
  for (const name of unwanted) unlabel(state, item, state.settings.login, name);
  for (const name of names) label(state, item, state.settings.login, name);
}

export const labelRoutes: Routes = {
  "GET /labels"({ state, url }) {
    demandEither(state, "read");
    return page(url, state.labels, labelJson);
  },
  "GET /labels/:name"({ state }, name) {
    demandEither(state, "read");
    return ok(labelJson(found(findLabel(state, name))));
  },
  "POST /labels"({ state, body }) {
    demandEither(state, "write");
    return created(labelJson(createLabel(state, body.name, body.color, body.description)));
  },
  "GET /issues/:number/labels": ({ state, url }, number) =>
    page(url, labelsJson(state, itemFor(state, number, "read")), (entry) => entry),
  "POST /issues/:number/labels"({ state, body }, number) {
    const item = itemFor(state, number, "write");
    for (const name of namesIn(body)) label(state, item, state.settings.login, name);
    return ok(labelsJson(state, item));
  },
  "PUT /issues/:number/labels"({ state, body }, number) {
    const item = itemFor(state, number, "write");
    setLabels(state, item, body);
    return ok(labelsJson(state, item));
  },
  "DELETE /issues/:number/labels/:name"({ state }, number, name) {
    const item = itemFor(state, number, "write");
    unlabel(state, item, state.settings.login, name);
    return ok(labelsJson(state, item));
  },
};
