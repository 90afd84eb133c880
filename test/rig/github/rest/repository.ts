import picomatch from "picomatch";
import { checkLength, checkNoEmoji, found, invalid, Refusal } from "../errors.ts";
import { demand, FULL_NAME, NAME, OWNER, type State, sameName } from "../state.ts";
import { created, ok, page, type Routes } from "./route.ts";
import { statusJson, userJson } from "./shapes.ts";

const PERMISSION = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read", none: "read" };
const FILE_STATUS: Record<string, string> = { A: "added", D: "removed", R: "renamed" };

const commitOf = (state: State, ref: string) => state.repository.object(`${ref}^{commit}`)?.oid;

/** Newest first. */
function statusesOf(state: State, ref: string) {
  demand(state, "read", "statuses");
  const sha = found(commitOf(state, ref));
  return state.statuses.filter((status) => status.sha === sha).reverse();
}

export const repositoryRoutes: Routes = {
  "GET /": ({ state }) =>
    ok({ name: NAME, full_name: FULL_NAME, owner: { login: OWNER }, default_branch: state.repository.defaultBranch }),
  "GET /collaborators/:user/permission"({ state }, user) {
    const entry = [...state.users].find(([login]) => sameName(login, user) && !login.endsWith("[bot]"));
    const [login, role] = found(entry, `${user} is not a user`);
    return ok({ permission: PERMISSION[role], role_name: role === "none" ? "read" : role, user: userJson(login) });
  },
  "GET /rules/branches/*branch"({ state: { settings } }, branch) {
    const globs = { creation: settings.rules.branches, required_signatures: settings.signedBranches ?? [] };
    const applying = Object.entries(globs).filter(([, patterns]) => picomatch.isMatch(branch, patterns));
    const naming = settings.branchNames ? [{ type: "branch_name_pattern", parameters: settings.branchNames }] : [];
    return ok([...applying.map(([type]) => ({ type })), ...naming].map((rule) => ({ ...rule, ruleset_id: 1 })));
  },
  "GET /rulesets/:id": ({ state }) =>
    ok({ id: 1, current_user_can_bypass: state.settings.mayBypassRules ? "always" : "never" }),
  "POST /statuses/:sha"({ state, body }, sha) {
    demand(state, "write", "statuses");
    if (commitOf(state, sha) !== sha) throw new Refusal(422, `No commit found for SHA: ${sha}`);
    const { context = "default", description = null, target_url: targetUrl = null } = body;
    if (!["error", "failure", "pending", "success"].includes(body.state)) {
      throw invalid("Status", { field: "state", message: "state is not included in the list" });
    }
    checkLength("Status", "description", description, 140);
    checkNoEmoji("Status", "description", description);
    if (targetUrl && !/^https?:\/\//.test(targetUrl)) {
      throw invalid("Status", { field: "target_url", message: "target_url must use http(s) scheme" });
    }
    if (state.statuses.filter((status) => status.sha === sha && status.context === context).length >= 1000) {
      throw invalid("Status", { message: "This SHA and context has reached the maximum number of statuses." });
    }
    const createdAt = state.clock.tick();
    const status = { id: state.nextId(), sha, context, state: body.state, description, targetUrl, createdAt };
    state.statuses.push(status);
    return created(statusJson(status));
  },
  "GET /commits/*ref/statuses": ({ state, url }, ref) => page(url, statusesOf(state, ref), statusJson),
  "GET /commits/*ref/status"({ state }, ref) {
    const all = statusesOf(state, ref);
    const latest = all.filter((status) => status === all.find(({ context }) => context === status.context));
    const has = (...states: string[]) => latest.some((status) => states.includes(status.state));
    const combined = has("error", "failure") ? "failure" : has("pending") || !has("success") ? "pending" : "success";
    return ok({ state: combined, total_count: latest.length, statuses: latest.map(statusJson) });
  },
  "GET /compare/*range"({ state }, range) {
    demand(state, "read", "contents");
    const { repository } = state;
    const [left = "", right = ""] = range.split("...").map((side) => side.replace(`${OWNER}:`, ""));
    const [base, head] = [found(commitOf(state, left)), found(commitOf(state, right))];
    const common = found(repository.mergeBase(base, head), `No common ancestor between ${left} and ${right}.`);
    const commits = repository
      .git(["rev-list", "--reverse", `${base}..${head}`])
      .split("\n")
      .filter(Boolean);
    const behind = Number(repository.git(["rev-list", "--count", `${head}..${base}`]));
    return ok({
      status: commits.length ? (behind ? "diverged" : "ahead") : behind ? "behind" : "identical",
      ahead_by: commits.length,
      behind_by: behind,
      total_commits: commits.length,
      base_commit: { sha: base },
      merge_base_commit: { sha: common },
      commits: commits.map((sha) => ({ sha })),
      files: repository
        .changes(base, head)
        .map(({ path, letter }) => ({ filename: path, status: FILE_STATUS[letter] ?? "modified" })),
    });
  },
};
