import { found, Refusal, Unimplemented } from "../errors.ts";
import { openPull } from "../pulls.ts";
import { demand, OWNER, type State } from "../state.ts";
import { checkText } from "../tracker.ts";
import type { Pull } from "../types.ts";
import { update } from "./issues.ts";
import { created, itemFor, ok, page, type Routes } from "./route.ts";
import { pullJson } from "./shapes.ts";

function pullFor(state: State, number: string, access: "read" | "write") {
  const item = itemFor(state, number, access);
  return found(item.kind === "pull" ? item : undefined);
}

function detailed(state: State, pull: Pull) {
  const mergeable = pull.state === "open" ? Boolean(state.repository.mergeTree(pull.baseSha, pull.headSha)) : null;
  return { ...pullJson(state, pull), merged: pull.mergedAt !== null, mergeable };
}

export const pullRoutes: Routes = {
  "POST /pulls"({ state, body }) {
    demand(state, "write", "pull-requests");
    if (!state.settings.actionsMayCreatePulls) {
      throw new Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.");
    }
    checkText({ title: "", ...body });
    const head = `${body.head}`.replace(`${OWNER}:`, "");
    const proposal = { title: body.title, body: body.body ?? "", head, base: body.base, draft: body.draft ?? false };
    return created(detailed(state, openPull(state, state.settings.login, proposal)));
  },
  "GET /pulls"({ state, url }) {
    demand(state, "read", "pull-requests");
    const { state: wanted = "open", head, base } = Object.fromEntries(url.searchParams);
    const matching = state.pulls
      .filter((pull) => wanted === "all" || pull.state === wanted)
      .filter((pull) => !base || pull.base === base)
      // GitHub ignores a head that lacks its owner.
      .filter((pull) => !head?.includes(":") || head === `${pull.fork ?? OWNER}:${pull.head}`);
    return page(url, matching.reverse(), (pull) => pullJson(state, pull), ["state", "head", "base"]);
  },
  "GET /pulls/:number": ({ state }, number) => ok(detailed(state, pullFor(state, number, "read"))),
  "PATCH /pulls/:number"({ state, body }, number) {
    const pull = pullFor(state, number, "write");
    if (body.base && body.base !== pull.base) throw new Unimplemented("changing a pull request's base");
    update(state, pull, body);
    return ok(detailed(state, pull));
  },
};
