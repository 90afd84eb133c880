import { CONTRACT_PATHS } from "../contract/schema.ts";
import { Fault } from "../task/fault.ts";
import type { Issue, Pull, Snapshot } from "../task/snapshot.ts";
import { BRANCH_FOLDER, BRANCH_PREFIX, PULL_LABEL, type Sha, STATUS_LABEL } from "../task/task.ts";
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

type Asked = Required<Question>;
type Cursor = string | null;

// Values go into queries as JSON, whose string syntax is GraphQL's too.

function issuesField({ labels }: Asked, after: Cursor): string {
  return `issues(first: 100, after: ${JSON.stringify(after)}, states: OPEN, labels: ${JSON.stringify(labels)}) { ${PAGE} nodes { ${ISSUE_FIELDS} } }`;
}

function pullsField({ closedPullsToo }: Asked, after: Cursor): string {
  return `pullRequests(first: 100, after: ${JSON.stringify(after)}, labels: ["${PULL_LABEL}"]${closedPullsToo ? "" : ", states: OPEN"}) { ${PAGE} nodes { ${PULL_FIELDS} } }`;
}

function refField(branch: string): string {
  return `ref(qualifiedName: ${JSON.stringify(`refs/heads/${branch}`)}) { name target { oid } }`;
}

function fieldsFor(question: Asked): string {
  return [
    "defaultBranchRef { name target { oid } }",
    `inTheWay: ${refField(BRANCH_FOLDER)}`,
    ...CONTRACT_PATHS.map(
      (path, at) => `contract${at}: object(expression: "HEAD:${path}") { ... on Blob { oid text isTruncated } }`,
    ),
    question.labels.length > 0 ? issuesField(question, null) : "",
    pullsField(question, null),
    `status: issues(first: 1, labels: ["${STATUS_LABEL}"], orderBy: { field: CREATED_AT, direction: DESC }) { nodes { number state body ${listFields({ comments: COMMENTS })} } }`,
    ...question.issues.map((number, at) => `issue${at}: issue(number: ${number}) { state ${ISSUE_FIELDS} }`),
    ...question.pulls.map((number, at) => `pull${at}: pullRequest(number: ${number}) { ${WATCHED_PULL_FIELDS} }`),
    ...question.branches.map((branch, at) => `branch${at}: ${refField(branch)}`),
  ].join("\n");
}

/** One query, and one more for each hundred issues or PRs past the first. */
export async function observe(client: Client, asked: Question): Promise<Snapshot> {
  const question = { labels: [], issues: [], pulls: [], branches: [], closedPullsToo: false, ...asked };
  const reply = await queryRepository<Reply>(client, fieldsFor(question));
  if (!reply)
    throw new Fault(`GitHub has no repository ${client.repository} that this token can see.`, {
      remedy: "Check GITHUB_REPOSITORY and the token.",
    });
  if (!reply.defaultBranchRef)
    throw new Fault(`${client.repository} has no commits.`, {
      remedy: `Push your project, with ${CONTRACT_PATHS[0]}.`,
    });
  return {
    defaultBranch: { name: reply.defaultBranchRef.name, head: reply.defaultBranchRef.target.oid },
    contract: contractIn(reply),
    branchInTheWay: reply.inTheWay !== null,
    issues: await issuesIn(client, reply, question),
    pulls: await pullsIn(client, reply, question),
    status: await statusIn(client, reply),
    branches: new Map(question.branches.map((branch, at) => [branch, reply[`branch${at}`]?.target.oid ?? null])),
    writers: new Map(),
    blockers: new Map(),
  };
}

async function allPages<T>(client: Client, first: Page<T> | undefined, field: (after: Cursor) => string): Promise<T[]> {
  const nodes = nodesOf(first);
  let page = first;
  while (page?.pageInfo.hasNextPage) {
    page = (await queryRepository<{ page: Page<T> }>(client, `page: ${field(page.pageInfo.endCursor)}`))?.page;
    nodes.push(...nodesOf(page));
  }
  return nodes;
}

async function issuesIn(client: Client, reply: Reply, question: Asked): Promise<Issue[]> {
  const labelled = await allPages(client, reply.issues, (after) => issuesField(question, after));
  const others = labelled.filter((node) => !question.issues.includes(node.number));
  const named = question.issues.flatMap((_, at) => reply[`issue${at}`] ?? []).filter((node) => node.state === "OPEN");
  const issues: Issue[] = [];
  for (const node of [...others, ...named]) issues.push(await readIssue(client, node));
  return issues;
}

async function pullsIn(client: Client, reply: Reply, question: Asked): Promise<Pull[]> {
  const labelled = await allPages(client, reply.pullRequests, (after) => pullsField(question, after));
  const named = question.pulls.flatMap((_, at) => reply[`pull${at}`] ?? []);
  // One that was asked for by number has more fields, and replaces the list's copy.
  const nodes = new Map([...labelled, ...named].map((node) => [node.number, node]));
  const ours = [...nodes.values()].filter(
    (node) => !node.isCrossRepository && node.headRefName.startsWith(BRANCH_PREFIX),
  );
  return Promise.all(ours.map((node) => readPullNode(client, node)));
}

async function statusIn(client: Client, reply: Reply): Promise<Snapshot["status"]> {
  const [node] = nodesOf(reply.status);
  if (!node) return undefined;
  await complete(client, "issue", node, { comments: COMMENTS });
  return { number: node.number, open: node.state === "OPEN", body: node.body, comments: commentsOf(node.comments) };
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
