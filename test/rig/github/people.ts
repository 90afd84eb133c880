import { found } from "./errors.ts";
import { commitFiles, type Files } from "./git/commit.ts";
import * as pulls from "./pulls.ts";
import { closedByMessage } from "./references.ts";
import type { State } from "./state.ts";
import * as tracker from "./tracker.ts";
import type { Comment, Item, Pull, Review, Role } from "./types.ts";

type Target = number | { number: number };
type By = { by?: string };
/** GitHub gives no actor for a deleted account. */
type ByAnyone = { by?: string | null };

type NewIssue = ByAnyone & {
  title?: string;
  body?: string;
  labels?: string[];
  /** The maintainer, whoever wrote the issue. */
  labelledBy?: string | null;
  assignees?: string[];
  blockedBy?: Target[];
  subIssues?: Target[];
};

type NewPull = By & {
  head: string;
  base?: string;
  title?: string;
  body?: string;
  draft?: boolean;
  labels?: string[];
  /** Committed to the head first. */
  files?: Files;
  /** The head is in its author's fork, so it is no branch here. */
  fork?: boolean;
};

type NewReview = By & {
  state?: Review["state"];
  body?: string;
  comments?: { path: string; line?: number; body: string }[];
};

const MAINTAINER = "maintainer";
const numberOf = (target: Target) => (typeof target === "number" ? target : target.number);

/** What people do. Roles are not enforced, so that a test can stage any history. */
export function people(state: State) {
  const { repository } = state;
  const item = (target: Target) => found(state.items.get(numberOf(target)), `There is no #${numberOf(target)}`);

  function pull(target: Target): Pull {
    const match = item(target);
    if (match.kind !== "pull") throw new Error(`#${match.number} is not a pull request`);
    return match;
  }

  function commit(branch: string, files: Files, { by = MAINTAINER, message = "Change files" } = {}) {
    const parent = repository.branch(branch) ?? repository.branch(repository.defaultBranch);
    const sha = commitFiles(repository, { ref: `refs/heads/${branch}`, parent, files, by, message });
    if (branch === repository.defaultBranch) pulls.closeIssues(state, closedByMessage(message), by);
    pulls.followBranches(state, by);
    return sha;
  }

  return {
    item,
    /** A missing branch starts from the default branch. */
    commit,
    addUser(login: string, role: Role = "none") {
      state.users.set(login, role);
    },
    addIssue({ title = "An issue", body = "", by = MAINTAINER, labelledBy = MAINTAINER, ...rest }: NewIssue = {}) {
      const issue = tracker.openIssue(state, by, title, body);
      issue.assignees.push(...(rest.assignees ?? []));
      issue.blockedBy.push(...(rest.blockedBy ?? []).map(numberOf));
      issue.subIssues.push(...(rest.subIssues ?? []).map(numberOf));
      for (const name of rest.labels ?? []) tracker.label(state, issue, labelledBy, name);
      return issue;
    },
    addPull({ head, title = "A change", body = "", draft = false, by = MAINTAINER, files, ...rest }: NewPull) {
      const base = rest.base ?? repository.defaultBranch;
      let fork: pulls.Proposal["fork"];
      if (rest.fork) {
        const change = { parent: repository.branch(base), files: files ?? {}, by, message: title };
        fork = {
          owner: by,
          sha: commitFiles(repository, { ...change, ref: `refs/pull/${state.items.size + 1}/head` }),
        };
      } else if (files) commit(head, files, { by, message: title });
      const made = pulls.openPull(state, by, { title, body, head, base, draft, fork });
      for (const name of rest.labels ?? []) tracker.label(state, made, by, name);
      return made;
    },
    review(target: Target, { by = MAINTAINER, state: verdict = "CHANGES_REQUESTED", ...rest }: NewReview = {}) {
      const reviewed = pull(target);
      const write = (body: string) => tracker.write(state, reviewed.number, by, body);
      const comments = (rest.comments ?? []).map(({ path, line, body }) => ({
        ...write(body),
        path,
        line: line ?? null,
      }));
      const review: Review = { ...write(rest.body ?? ""), state: verdict, sha: reviewed.headSha, comments };
      reviewed.reviews.push(review);
      reviewed.updatedAt = review.createdAt;
      return review;
    },
    label: (target: Target, name: string, { by = MAINTAINER }: ByAnyone = {}) =>
      tracker.label(state, item(target), by, name),
    unlabel: (target: Target, name: string, { by = MAINTAINER }: ByAnyone = {}) =>
      tracker.unlabel(state, item(target), by, name),
    edit: (target: number | Item | Comment, body: string, { by = MAINTAINER }: ByAnyone = {}) =>
      tracker.edit(state, typeof target === "number" ? item(target) : target, by, body),
    rename: (target: Target, title: string, { by = MAINTAINER }: ByAnyone = {}) =>
      tracker.rename(state, item(target), by, title),
    comment: (target: Target, body: string, { by = MAINTAINER }: ByAnyone = {}) =>
      tracker.comment(state, item(target), by, body),
    close: (target: Target, { by = MAINTAINER }: By = {}) => tracker.close(state, item(target), by),
    reopen: (target: Target, { by = MAINTAINER }: By = {}) => pulls.reopen(state, item(target), by),
    setDraft: (target: Target, draft: boolean, { by = MAINTAINER }: By = {}) =>
      pulls.setDraft(state, pull(target), by, draft),
    merge: (target: Target, { by = MAINTAINER, squash = false } = {}) => pulls.merge(state, pull(target), by, squash),
    createBranch(name: string, from = repository.defaultBranch) {
      repository.git(["branch", name, from]);
    },
    deleteBranch(name: string, { by = MAINTAINER }: By = {}) {
      repository.git(["branch", "-D", name]);
      pulls.followBranches(state, by);
    },
  };
}
