import { Fault } from "../task/fault.ts";
import { BRANCH_PREFIX, PULL_LABEL, type Sha } from "../task/task.ts";
import { type Client, Refused, unless } from "./client.ts";

type Rule = { type: string; ruleset_id?: number };

const OBSTACLES: Record<string, string> = {
  required_signatures: "requires signed commits, and nightloop's are not signed",
  creation: "forbids creating them",
  update: "forbids updating them",
  pull_request: "requires a pull request for every push",
  required_status_checks: "requires status checks before every push",
};

/** The rules on a branch that this token cannot bypass. Plans and servers that have no rulesets refuse the question. */
async function rulesOn(client: Client, branch: string): Promise<Rule[]> {
  const call = { needs: "metadata: read" };
  const noAnswer = (error: unknown): undefined => (error instanceof Refused ? undefined : unless(0)(error));
  const rules =
    (await client
      .rest<Rule[]>("GET /repos/{owner}/{repo}/rules/branches/{branch}", { branch }, call)
      .catch(noAnswer)) ?? [];
  const binding: Rule[] = [];
  for (const rule of rules.filter(({ type }) => type in OBSTACLES)) {
    const route = "GET /repos/{owner}/{repo}/rulesets/{id}";
    const ruleset = await client
      .rest<{ current_user_can_bypass?: string }>(route, { id: rule.ruleset_id }, call)
      .catch(noAnswer);
    if (!/always|exempt/.test(ruleset?.current_user_can_bypass ?? "")) binding.push(rule);
  }
  return binding;
}

/**
 * What would stop a PR from being published. GitHub does not list a token's permissions, but it checks them before it
 * checks a request, so each is tried with one that cannot take effect.
 */
export async function obstacles(
  client: Client,
  base: { name: string; head: Sha },
): Promise<{ faults: Fault[]; warnings: string[] }> {
  const tries = [
    client.rest(
      "POST /repos/{owner}/{repo}/pulls",
      { head: base.name, base: base.name, title: PULL_LABEL },
      { needs: "pull-requests: write" },
    ),
    client.rest(
      "POST /repos/{owner}/{repo}/statuses/{sha}",
      { sha: base.head, state: "none" },
      { needs: "statuses: write" },
    ),
    client.rest("POST /repos/{owner}/{repo}/labels", { name: "" }, { needs: "issues: write" }),
  ];
  const [denials, ours, theirs] = await Promise.all([
    Promise.all(
      tries.map((request) =>
        request.then(
          () => [],
          (error) => (error instanceof Refused && error.status !== 422 ? [error] : []),
        ),
      ),
    ),
    rulesOn(client, `${BRANCH_PREFIX}task`),
    rulesOn(client, base.name),
  ]);
  const remedy = `Exclude ${BRANCH_PREFIX}* from that ruleset, or let nightloop's token bypass it.`;
  const unsigned = `${base.name} requires signed commits, and nightloop's are not signed. Its pull requests can be merged only by someone who may bypass that rule, or after signing them.`;
  return {
    faults: [
      ...denials.flat(),
      ...ours.map(({ type }) => new Fault(`A ruleset on ${BRANCH_PREFIX}* branches ${OBSTACLES[type]}.`, { remedy })),
    ],
    warnings: theirs.some(({ type }) => type === "required_signatures") ? [unsigned] : [],
  };
}
