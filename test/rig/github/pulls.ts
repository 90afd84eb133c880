import { invalid, Refusal } from "./errors.ts";
import { closedByBody, closedByMessage } from "./references.ts";
import { OWNER, type State } from "./state.ts";
import { close, newItem, record } from "./tracker.ts";
import type { Item, Pull } from "./types.ts";

export type Proposal = {
  title: string;
  body: string;
  head: string;
  base: string;
  draft: boolean;
  fork?: { owner: string; sha: string };
};

export function openPull(state: State, by: string, { title, body, head, base, draft, fork }: Proposal) {
  const { repository } = state;
  const baseSha = repository.branch(base);
  const headSha = fork?.sha ?? repository.branch(head);
  if (!baseSha) throw invalid("PullRequest", { field: "base", code: "invalid" });
  if (!headSha) throw invalid("PullRequest", { field: "head", code: "invalid" });
  const place = { head, base, fork: fork?.owner ?? null };
  refuseDuplicate(state, place);
  const common = repository.mergeBase(baseSha, headSha);
  if (!common) throw invalid("PullRequest", { message: `The ${head} branch has no history in common with ${base}` });
  if (common === headSha) throw invalid("PullRequest", { message: `No commits between ${base} and ${head}` });

  const item = newItem(state, by, title, body);
  const pull: Pull = { ...item, ...place, kind: "pull", headSha, baseSha, draft, mergedAt: null, reviews: [] };
  state.items.set(pull.number, pull);
  state.pulls.push(pull);
  repository.git(["update-ref", `refs/pull/${pull.number}/head`, headSha]);
  return pull;
}

function refuseDuplicate(state: State, { head, base, fork }: Pick<Pull, "head" | "base" | "fork">) {
  if (state.pulls.some((p) => p.state === "open" && p.head === head && p.base === base && p.fork === fork)) {
    throw invalid("PullRequest", { message: `A pull request already exists for ${fork ?? OWNER}:${head}.` });
  }
}

/** Open pull requests follow their branches, and close when one is deleted. */
export function followBranches(state: State, by: string | null) {
  const open = state.pulls.filter((pull) => pull.state === "open");
  if (open.length === 0) return;
  const refs = state.repository.refs();
  for (const pull of open) {
    const headSha = pull.fork ? pull.headSha : refs.get(`refs/heads/${pull.head}`);
    const baseSha = refs.get(`refs/heads/${pull.base}`);
    if (!headSha || !baseSha) {
      close(state, pull, by);
      continue;
    }
    if (headSha !== pull.headSha) {
      state.repository.git(["update-ref", `refs/pull/${pull.number}/head`, headSha]);
      pull.updatedAt = state.clock.tick();
    }
    Object.assign(pull, { headSha, baseSha });
  }
}

export function reopen(state: State, item: Item, by: string | null) {
  if (item.state === "open") return;
  if (item.kind === "pull") {
    const refuse = (why: string) =>
      invalid("PullRequest", { field: "state", message: `state cannot be changed. ${why}` });
    if (item.mergedAt) throw refuse("The pull request has been merged.");
    if (!item.fork && !state.repository.branch(item.head)) throw refuse(`The ${item.head} branch has been deleted.`);
    refuseDuplicate(state, item);
  }
  record(state, item, by, { type: "ReopenedEvent" });
  Object.assign(item, { state: "open", closedAt: null });
  if (item.kind === "pull") followBranches(state, by);
}

export function setDraft(state: State, pull: Pull, by: string, draft: boolean) {
  if (pull.state === "closed") throw new Refusal(422, "Pull request is closed");
  if (pull.draft === draft) return;
  pull.draft = draft;
  record(state, pull, by, { type: draft ? "ConvertToDraftEvent" : "ReadyForReviewEvent" });
}

// Parsing Markdown is slow beside the rest of a query, and bodies seldom change.
const parsed = new WeakMap<Pull, { body: string; numbers: number[] }>();

export function linkedIssues(state: State, pull: Pull) {
  if (pull.base !== state.repository.defaultBranch) return [];
  let entry = parsed.get(pull);
  if (entry?.body !== pull.body) {
    entry = { body: pull.body, numbers: closedByBody(pull.body) };
    parsed.set(pull, entry);
  }
  return entry.numbers;
}

/** A draft is first marked ready, as a person would have to. */
export function merge(state: State, pull: Pull, by: string, squash: boolean) {
  const { repository } = state;
  followBranches(state, by);
  const tree = repository.mergeTree(pull.baseSha, pull.headSha);
  if (pull.state === "closed" || !tree) throw new Refusal(405, "Pull Request is not mergeable");
  setDraft(state, pull, by, false);

  const messages = repository.git(["log", "--format=%B", `${pull.baseSha}..${pull.headSha}`]);
  const message = squash
    ? `${pull.title} (#${pull.number})\n\n${messages}`
    : `Merge pull request #${pull.number} from ${pull.fork ?? OWNER}/${pull.head}\n\n${pull.title}`;
  const parents = (squash ? [pull.baseSha] : [pull.baseSha, pull.headSha]).flatMap((sha) => ["-p", sha]);
  const identity = ["-c", `user.name=${by}`, "-c", `user.email=${by}@example.com`];
  const sha = repository.git([...identity, "commit-tree", tree, ...parents], { input: message });
  repository.git(["update-ref", `refs/heads/${pull.base}`, sha, pull.baseSha]);

  record(state, pull, by, { type: "MergedEvent" });
  close(state, pull, by);
  pull.mergedAt = pull.closedAt;
  if (pull.base === repository.defaultBranch) {
    closeIssues(state, [...linkedIssues(state, pull), ...closedByMessage(`${message}\n${messages}`)], by);
  }
  followBranches(state, by);
  return sha;
}

export function closeIssues(state: State, numbers: number[], by: string) {
  for (const number of numbers) {
    const item = state.items.get(number);
    if (item?.kind === "issue") close(state, item, by);
  }
}
