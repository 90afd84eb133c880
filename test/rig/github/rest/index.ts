import { Refusal, Unimplemented } from "../errors.ts";
import type { Exchange, Incoming } from "../server.ts";
import { FULL_NAME, type State, sameName } from "../state.ts";
import type { Json } from "../types.ts";
import { issueRoutes } from "./issues.ts";
import { labelRoutes } from "./labels.ts";
import { pullRoutes } from "./pulls.ts";
import { repositoryRoutes } from "./repository.ts";

const ROUTES = Object.entries({ ...issueRoutes, ...labelRoutes, ...pullRoutes, ...repositoryRoutes }).map(
  ([route, handle]) => ({
    pattern: new RegExp(`^${route.replace(/:\w+/g, "([^/]+)").replace(/\*\w+/g, "(.+)")}$`),
    handle,
  }),
);

export function restExchange(state: State, { method, url }: Incoming, body: Json): Exchange {
  const [, name, path] = /^\/repos\/([^/]+\/[^/]+)(.*)$/.exec(url.pathname) ?? [];
  const summary = `${method} ${name ? path || "/" : url.pathname}`;
  return {
    call: { kind: "rest", summary, write: method !== "GET", body, updates: [] },
    work() {
      if (name && !sameName(name, FULL_NAME)) throw new Refusal(404, "Not Found");
      for (const { pattern, handle } of name ? ROUTES : []) {
        const match = pattern.exec(summary);
        if (match) return handle({ state, url, body }, ...match.slice(1).map(decodeURIComponent));
      }
      throw new Unimplemented(`${method} ${url.pathname}`);
    },
  };
}
