import { Fault } from "../task/fault.ts";
import { BRANCH_PREFIX, PULL_LABEL, type Sha } from "../task/task.ts";
import { type Client, Refused } from "./client.ts";
import { queryRepository } from "./lists.ts";

type NamePattern = { operator?: string; pattern?: string; negate?: boolean };
type Rule = { type: string; ruleset_id?: number; parameters?: NamePattern };

const SAMPLE_BRANCH = `${BRANCH_PREFIX}issue-1-abc123`;

const OBSTACLES: Record<string, string> = {
  required_signatures: "requires signed commits, and nightloop's are not signed",
  creation: "forbids creating them",
  update: "forbids updating them",
  pull_request: "requires a pull request for every push",
  required_status_checks: "requires status checks before every push",
  branch_name_pattern: "does not allow their names",
};

/** A pattern that cannot be read here is left for the push to judge. */
function allowsName(branch: string, { operator, pattern = "", negate = false }: NamePattern = {}): boolean {
  if (operator === "starts_with") return branch.startsWith(pattern) !== negate;
  if (operator === "ends_with") return branch.endsWith(pattern) !== negate;
  if (operator === "contains") return branch.includes(pattern) !== negate;
  try {
    // Strict mode refuses what only GitHub's dialect knows, such as \A, where it would otherwise be misread.
    return operator !== "regex" || new RegExp(pattern, "u").test(branch) !== negate;
  } catch {
    return true;
  }
}

/** The older kind of protection is not among the rules, and shows only on a branch that exists. */
async function protectionWantsSignatures(client: Client): Promise<boolean> {
  type Reply = { defaultBranchRef: { refUpdateRule: { requiresSignatures: boolean } | null } | null };
  const fields = "defaultBranchRef { refUpdateRule { requiresSignatures } }";
  const reply = await queryRepository<Reply>(client, fields).catch(noAnswer);
  return reply?.defaultBranchRef?.refUpdateRule?.requiresSignatures ?? false;
}

function noAnswer(error: unknown): undefined {
  if (!(error instanceof Refused)) throw error;
}

/** The rules on a branch that this token cannot bypass. Plans and servers that have no rulesets refuse the question. */
async function rulesOn(client: Client, branch: string): Promise<Rule[]> {
  const call = { needs: "metadata: read" };
  const rules =
    (await client
      .rest<Rule[]>("GET /repos/{owner}/{repo}/rules/branches/{branch}", { branch, per_page: 100 }, call)
      .catch(noAnswer)) ?? [];
  const binding: Rule[] = [];
  for (const rule of rules.filter(({ type }) => type in OBSTACLES)) {
    if (rule.type === "branch_name_pattern" && allowsName(branch, rule.parameters)) continue;
    const route = "GET /repos/{owner}/{repo}/rulesets/{id}";
    const ruleset = await client
      .rest<{ current_user_can_bypass?: string }>(route, { id: rule.ruleset_id }, call)
      .catch(noAnswer);
    if (!/always|exempt/.test(ruleset?.current_user_can_bypass ?? "")) binding.push(rule);
  }
  return binding;
}

type Base = { name: string; head: Sha };

/**
 * GitHub does not list a token's permissions, but it checks them before it checks a request, so each is tried with one
 * that cannot take effect.
 */
async function deniedPermissions(client: Client, base: Base): Promise<Refused[]> {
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
    client.rest("POST /repos/{owner}/{repo}/issues", { title: "" }, { needs: "issues: write" }),
  ];
  const errors = (await Promise.allSettled(tries)).flatMap((each) => (each.status === "rejected" ? each.reason : []));
  return errors.filter((error) => error instanceof Refused && error.status !== 422);
}

/** What would stop a PR from being published. */
export async function obstacles(client: Client, base: Base): Promise<{ faults: Fault[]; warnings: string[] }> {
  const [denials, ours, theirs, isProtected] = await Promise.all([
    deniedPermissions(client, base),
    rulesOn(client, SAMPLE_BRANCH),
    rulesOn(client, base.name),
    protectionWantsSignatures(client),
  ]);
  const remedy = `Exclude ${BRANCH_PREFIX}* from that ruleset, or let nightloop's token bypass it.`;
  const unsigned = `${base.name} requires signed commits, and nightloop's are not signed. Its pull requests can be merged only by someone who may bypass that rule, or after signing them.`;
  return {
    faults: [
      ...denials,
      ...ours.map(({ type }) => new Fault(`A ruleset on ${BRANCH_PREFIX}* branches ${OBSTACLES[type]}.`, { remedy })),
    ],
    warnings: isProtected || theirs.some(({ type }) => type === "required_signatures") ? [unsigned] : [],
  };
}
