import { CONTRACT_PATHS } from "../contract/schema.ts";
import { Fault } from "../task/fault.ts";
import type { Issue, Snapshot } from "../task/snapshot.ts";
import { BRANCH_PREFIX, PULL_LABEL, type Sha, STATUS_LABEL } from "../task/task.ts";
import type { Client } from "./client.ts";
import { ISSUE_FIELDS, type IssueNode, readIssue } from "./issues.ts";
import {
  COMMENTS,
  type CommentNode,
  commentsOf,
  complete,
  listFields,
  nodesOf,
  PAGE,
  type Page,
  queryRepository,
} from "./lists.ts";
import { PULL_FIELDS, type PullNode, readPullNode, WATCHED_PULL_FIELDS } from "./pull-nodes.ts";

export type Question = {
  labels?: readonly string[];
  /** Issues and PRs to read by number, whatever a list says: lists lag. */
  issues?: readonly number[];
  pulls?: readonly number[];
  branches?: readonly string[];
  /** To rebuild a lost ledger. */
  closedPullsToo?: boolean;
};

type RefNode = { name: string; target: { oid: Sha } } | null;
type BlobNode = { oid?: Sha; text?: string | null; isTruncated?: boolean } | null;
type Reply = {
  defaultBranchRef: RefNode;
  inTheWay: RefNode;
  issues?: Page<IssueNode>;
  pullRequests: Page<PullNode>;
  status: Page<{ number: number; state: string; body: string; comments: Page<CommentNode> }>;
  [contract: `contract${number}`]: BlobNode;
  [issue: `issue${number}`]: (IssueNode & { state: string }) | null;
  [pull: `pull${number}`]: PullNode | null;
  [branch: `branch${number}`]: RefNode;
};

/** One query, and one more for each hundred issues or PRs past the first. */
export async function observe(client: Client, asked: Question): Promise<Snapshot> {
  const question = { labels: [], issues: [], pulls: [], branches: [], ...asked };
  // JSON's string syntax is GraphQL's too.
  const issues = (after: string | null): string =>
    `issues(first: 100, after: ${JSON.stringify(after)}, states: OPEN, labels: ${JSON.stringify(question.labels)}) { ${PAGE} nodes { ${ISSUE_FIELDS} } }`;
  const pulls = (after: string | null): string =>
    `pullRequests(first: 100, after: ${JSON.stringify(after)}, labels: ["${PULL_LABEL}"]${question.closedPullsToo ? "" : ", states: OPEN"}) { ${PAGE} nodes { ${PULL_FIELDS} } }`;
  const ref = (branch: string): string =>
    `ref(qualifiedName: ${JSON.stringify(`refs/heads/${branch}`)}) { name target { oid } }`;
  const fields = [
    "defaultBranchRef { name target { oid } }",
    `inTheWay: ${ref(BRANCH_PREFIX.slice(0, -1))}`,
    ...CONTRACT_PATHS.map(
      (path, at) => `contract${at}: object(expression: "HEAD:${path}") { ... on Blob { oid text isTruncated } }`,
    ),
    question.labels.length > 0 ? issues(null) : "",
    pulls(null),
    `status: issues(first: 1, labels: ["${STATUS_LABEL}"], orderBy: { field: CREATED_AT, direction: DESC }) { nodes { number state body ${listFields({ comments: COMMENTS })} } }`,
    ...question.issues.map((number, at) => `issue${at}: issue(number: ${number}) { state ${ISSUE_FIELDS} }`),
    ...question.pulls.map((number, at) => `pull${at}: pullRequest(number: ${number}) { ${WATCHED_PULL_FIELDS} }`),
    ...question.branches.map((branch, at) => `branch${at}: ${ref(branch)}`),
  ];
  const reply = await queryRepository<Reply>(client, fields.join("\n"));
  if (!reply)
    throw new Fault(`GitHub has no repository ${client.repository} that this token can see.`, {
      remedy: "Check GITHUB_REPOSITORY and the token.",
    });
  if (!reply.defaultBranchRef)
    throw new Fault(`${client.repository} has no commits.`, {
      remedy: `Push your project, with ${CONTRACT_PATHS[0]}.`,
    });

  async function all<T>(first: Page<T> | undefined, field: (after: string | null) => string): Promise<T[]> {
    const nodes = nodesOf(first);
    for (let page = first; page?.pageInfo.hasNextPage; nodes.push(...nodesOf(page))) {
      page = (await queryRepository<{ page: Page<T> }>(client, `page: ${field(page.pageInfo.endCursor)}`))?.page;
    }
    return nodes;
  }

  const listed = (await all(reply.issues, issues)).filter((node) => !question.issues.includes(node.number));
  const named = question.issues.flatMap((_, at) => reply[`issue${at}`] ?? []).filter((node) => node.state === "OPEN");
  const read: Issue[] = [];
  for (const node of [...listed, ...named]) read.push(await readIssue(client, node));
  const pullNodes = [
    ...(await all(reply.pullRequests, pulls)),
    ...question.pulls.flatMap((_, at) => reply[`pull${at}`] ?? []),
  ];
  const ours = pullNodes.filter((node) => !node.isCrossRepository && node.headRefName.startsWith(BRANCH_PREFIX));
  const [status] = nodesOf(reply.status);
  if (status) await complete(client, "issue", status, { comments: COMMENTS });
  return {
    defaultBranch: { name: reply.defaultBranchRef.name, head: reply.defaultBranchRef.target.oid },
    contract: contractIn(reply),
    branchInTheWay: reply.inTheWay !== null,
    issues: read,
    pulls: await Promise.all(
      [...new Map(ours.map((node) => [node.number, node])).values()].map((node) => readPullNode(client, node)),
    ),
    status: status && {
      number: status.number,
      open: status.state === "OPEN",
      body: status.body,
      comments: commentsOf(status.comments),
    },
    branches: new Map(question.branches.map((branch, at) => [branch, reply[`branch${at}`]?.target.oid ?? null])),
    writers: new Map(),
    blockers: new Map(),
  };
}

function contractIn(reply: Reply): Snapshot["contract"] {
  const found = CONTRACT_PATHS.flatMap((path, at) => {
    const blob = reply[`contract${at}`];
    return blob?.oid ? [{ path, blob: blob.oid, text: blob.isTruncated ? undefined : (blob.text ?? "\0") }] : [];
  });
  if (found.length > 1)
    throw new Fault(`Both ${CONTRACT_PATHS.join(" and ")} exist.`, { remedy: "Delete one of them." });
  return found[0];
}
