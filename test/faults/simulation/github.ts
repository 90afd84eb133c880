// GitHub's API in memory, at the product's own interface to it.
import { Refused } from "../../../src/github/client.ts";
import type { GitHub } from "../../../src/github/github.ts";
import type { PullState } from "../../../src/github/pulls.ts";
import type { Comment, Issue, Pull, Snapshot } from "../../../src/task/snapshot.ts";
import { PULL_LABEL } from "../../../src/task/task.ts";
import type { Git, Wire } from "./git.ts";

export const MAIN = "refs/heads/main";

/** Lists show a thing only some time after `listedAt`. */
export type OpenIssue = Issue & { open: boolean; listedAt: number };
export type OurPull = Pull & { draft: boolean; labels: string[] };
type StatusIssue = NonNullable<Snapshot["status"]> & { listedAt: number };
type Calls = { [Name in keyof GitHub]?: (...args: Parameters<GitHub[Name]>) => Awaited<ReturnType<GitHub[Name]>> };

export class Hub {
  readonly issues: OpenIssue[] = [];
  readonly pulls: OurPull[] = [];
  readonly statusIssues: StatusIssue[] = [];
  /** States by commit, then by context. */
  readonly statuses: Record<string, Record<string, string>> = {};
  readonly #git: Git;
  readonly #contract: string;
  readonly #lagMs: number;
  #numbers = 0;

  constructor(git: Git, contract: string, lagMs: number) {
    this.#git = git;
    this.#contract = contract;
    this.#lagMs = lagMs;
  }

  nextNumber() {
    return ++this.#numbers;
  }

  comment(number: number, author: string | undefined, body: string) {
    const comment: Comment = { id: `comment-${this.nextNumber()}`, author, body, at: Date.now() };
    [...this.issues, ...this.pulls, ...this.statusIssues]
      .find((item) => item.number === number)
      ?.comments.push(comment);
  }

  /** An open PR follows its branch, and is closed when that is deleted. */
  followBranches() {
    for (const pull of this.pulls.filter(({ state }) => state === "open")) {
      const head = this.#git.refs.get(`refs/heads/${pull.branch}`);
      Object.assign(pull, head ? { head } : { state: "closed", closedAt: Date.now() });
    }
  }

  pull(number: number | string) {
    return this.pulls.find((pull) => pull.number === Number(number)) as OurPull;
  }

  /** `onCall` hears of each call once it has been carried out. */
  client(wire: Wire, onCall: (name: string, args: unknown[], result: unknown) => void): GitHub {
    const calls: Calls = {
      observe: (question) => this.#observe(question),
      canWrite: (login) => login === "maintainer",
      blockerStates: () => new Map(),
      obstacles: () => ({ faults: [], warnings: [] }),
      mergeBase: (base, head) => this.#git.mergeBase(base, head),
      readPull: (number) => stateOf(this.pull(number)),
      ensurePull: (wanted) => stateOf(this.pulls.find(({ branch }) => branch === wanted.head) ?? this.#open(wanted)),
      setBody: (number, body) => void Object.assign(this.pull(number), { body }),
      setDraft: (id, draft) => void Object.assign(this.pull(id), { draft }),
      addLabels: (number, labels) => void this.pull(number).labels.push(...labels.map(({ name }) => name)),
      removeLabel: (number, name) => {
        this.pull(number).labels = this.pull(number).labels.filter((label) => label !== name);
      },
      setStatus: (sha, { context, state }) => {
        this.statuses[sha] = { ...this.statuses[sha], [context]: state };
      },
      comment: (number, body) => this.comment(number, undefined, body),
      openIssue: ({ body }) => {
        const number = this.nextNumber();
        this.statusIssues.push({ number, open: true, body, comments: [], listedAt: Date.now() });
        return number;
      },
      editIssue: (number, { body }) =>
        void Object.assign(this.statusIssues.find((issue) => issue.number === number) ?? {}, { body }),
    };
    const wired = Object.entries(calls).map(([name, call]) => [
      name,
      (...args: never[]) =>
        wire(name, () => {
          const result = (call as (...args: never[]) => unknown)(...args);
          onCall(name, args, result);
          return result;
        }),
    ]);
    return Object.fromEntries(wired);
  }

  #open({ head: branch, title, body }: Parameters<GitHub["ensurePull"]>[0]) {
    const head = this.#git.refs.get(`refs/heads/${branch}`);
    if (!head) throw new Refused(422, "GitHub refused a request (422): the head is invalid", "Run again.");
    const pull: OurPull = {
      ...{ number: this.nextNumber(), state: "open", branch, head, title, body, draft: true },
      ...{ createdAt: Date.now(), closedAt: undefined, conflicts: false, comments: [], reviews: [], labels: [] },
    };
    this.pulls.push(pull);
    return pull;
  }

  #observe({ labels = [], issues = [], pulls = [], branches = [], closedPullsToo }: Parameters<GitHub["observe"]>[0]) {
    const listsAt = Date.now() - this.#lagMs;
    // Two workers need not be shown the same list.
    const isListed = (issue: OpenIssue) =>
      issue.listedAt <= Date.now() - Math.random() * this.#lagMs &&
      issue.labels.some((label) => labels.includes(label));
    const listedPulls = this.pulls
      .filter((pull) => !pulls.includes(pull.number) && pull.labels.includes(PULL_LABEL) && pull.createdAt <= listsAt)
      .filter(({ closedAt }) => closedPullsToo || closedAt === undefined || closedAt > listsAt)
      .map((pull) => ({ ...pull, conflicts: undefined, comments: [] }));
    const seen = structuredClone({
      pulls: [...listedPulls, ...pulls.map((number) => this.pull(number))],
      status: this.statusIssues.findLast(({ listedAt }) => listedAt <= listsAt),
    });
    return {
      ...seen,
      issues: this.issues
        .filter((issue) => issue.open && (issues.includes(issue.number) || isListed(issue)))
        .map(copyOf),
      defaultBranch: { name: "main", head: this.#git.refs.get(MAIN) as string },
      contract: { path: ".github/nightloop.yml", blob: this.#git.blob(this.#contract), text: this.#contract },
      branchInTheWay: false,
      branches: new Map(branches.map((name) => [name, this.#git.refs.get(`refs/heads/${name}`) ?? null])),
      writers: new Map(),
      blockers: new Map(),
    };
  }
}

const copies = new Map<string, Issue>();

/** The same object for the same issue, so that the planner reads its Markdown once. */
function copyOf(issue: Issue) {
  const json = JSON.stringify(issue);
  if (!copies.has(json)) copies.set(json, JSON.parse(json));
  return copies.get(json) as Issue;
}

function stateOf({ number, state, draft, head, body, labels }: OurPull): PullState {
  return {
    number,
    id: `${number}`,
    url: `pull/${number}`,
    open: state === "open",
    draft,
    head,
    body,
    labels: [...labels],
  };
}
