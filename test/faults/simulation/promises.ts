// What must hold in every history. It is judged from what really happened, and not from what the ledger says of it.
import type { PullState, Status } from "../../../src/github/pulls.ts";
import { LEDGER_REF } from "../../../src/ledger/store.ts";
import { spentOn } from "../../../src/plan/limits.ts";
import { dayOf, EMPTY_LEDGER, type Ledger, taskIn } from "../../../src/task/ledger.ts";
import { branchOf, type Task } from "../../../src/task/task.ts";
import type { Git, Update } from "./git.ts";
import type { Hub } from "./github.ts";
import { REQUEST_DOLLARS, type Witness } from "./workshop.ts";

export const WORKERS = 4;

type Limits = { cap: number; dailyDollars: number };

export class Promises {
  /** The first that was broken. */
  broken: string | undefined;
  ledger: Ledger = EMPTY_LEDGER;
  readonly #git: Git;
  readonly #hub: Hub;
  readonly #limits: Limits;
  readonly #vouched = new Set<string>();
  /** People's commands that nothing has followed from yet, by branch. */
  readonly #asks: Record<string, string[]> = {};
  readonly #passed = new Set<string>();
  readonly #spent: Record<string, number> = {};
  /** What each run has spent and not yet written to the ledger. */
  readonly #unsaved = new Map<string, { task: string; dollars: number }>();
  readonly #headsRead = new Map<string, string>();

  constructor(git: Git, hub: Hub, limits: Limits) {
    this.#git = git;
    this.#hub = hub;
    this.#limits = limits;
  }

  hold(isKept: unknown, how: string) {
    if (!isKept) this.broken ??= how;
  }

  vouchedFor(body: string) {
    this.#vouched.add(body.split("\n")[0]);
  }

  asked(branch: string, text: string) {
    this.#asks[branch] = [...(this.#asks[branch] ?? []), text];
  }

  witness(run: string): Witness {
    return {
      turn: (id, prompt, isVerifier) => {
        const at = taskIn(this.ledger, id)?.progress.at;
        this.hold(isVerifier || at === "attempting", `parked: an agent started on ${id}, which is ${at}`);
        const wording = /Wording \d+ by \w+\./.exec(prompt)?.[0];
        this.hold(!wording || this.#vouched.has(wording), `trust: an agent was given "${wording}"`);
      },
      request: (task) => {
        const day = dayOf(Date.now());
        this.#spent[day] = (this.#spent[day] ?? 0) + REQUEST_DOLLARS;
        const isHolder = taskIn(this.ledger, task)?.lease?.run === run;
        if (isHolder)
          this.#unsaved.set(run, { task, dollars: (this.#unsaved.get(run)?.dollars ?? 0) + REQUEST_DOLLARS });
        const most = this.#limits.dailyDollars + WORKERS * REQUEST_DOLLARS;
        this.hold(this.#spent[day] <= most + 1e-6, `spend: $${this.#spent[day]} in a day, where $${most} is the most`);
      },
      passed: (check, commit) => void this.#passed.add(`${check} ${this.#git.treeOf(commit)}`),
    };
  }

  pushed(run: string, updates: Update[]) {
    for (const { ref, from, to } of updates) {
      if (ref === LEDGER_REF) this.#swapped(run, JSON.parse(this.#git.read(`${to}:ledger.json`)));
      if (ref.startsWith("refs/nightloop/")) continue;
      this.hold(ref.startsWith("refs/heads/nightloop/") && to, `commits: ${ref} is not ours to push or delete`);
      if (!from || !to) continue;
      const undone = this.#git.diff(from, to).some(({ path, before }) => before && path.includes("person"));
      this.hold(this.#git.history(to).has(from) && !undone, `commits: a push to ${ref} lost what was there`);
    }
  }

  #swapped(run: string, ledger: Ledger) {
    for (const before of this.ledger.tasks) {
      const after = taskIn(ledger, before.id);
      this.#moved(before, after);
      const holder = before.lease?.run;
      const unsaved = this.#unsaved.get(holder ?? "");
      if (!holder || unsaved?.task !== before.id) continue;
      if (holder === run) unsaved.dollars -= spentOn(ledger, "backlog") - spentOn(this.ledger, "backlog");
      if (after?.lease?.run === holder) continue;
      if (holder === run)
        this.hold(unsaved.dollars < 1e-6, `spend: ${before.id} was let go with $${unsaved.dollars} not recorded`);
      this.#unsaved.delete(holder);
    }
    this.ledger = ledger;
  }

  /** Progress only moves forward, until a person asks or pushes. */
  #moved({ id, progress: from }: Task, after: Task | undefined) {
    const to = after?.progress;
    if (from.at === "attempting") return;
    const asks = this.#asks[branchOf({ id })] ?? [];
    const takeAsk = (pattern: RegExp) => {
      const at = asks.findIndex((text) => pattern.test(text));
      return at >= 0 && asks.splice(at, 1);
    };
    if (!to) this.hold(false, `parked: ${id} was forgotten, so its issue can start again`);
    else if (to.at === "attempting")
      this.hold(from.at === "settled" && takeAsk(/^(resume|revise)/), `parked: ${id} went back to an agent unasked`);
    else if (from.at === "settled" && from.head === to.head)
      this.hold(
        to.at === "settled" ? to.outcome === from.outcome : takeAsk(/^recheck/),
        `verdict: ${id} got a second verdict on one head`,
      );
  }

  #isProved(head: string) {
    return ["verify", "criterion"].every((check) => this.#passed.has(`${check} ${this.#git.treeOf(head)}`));
  }

  called(run: string, name: string, args: unknown[], result: unknown) {
    const open = this.#hub.pulls.filter(({ state }) => state === "open");
    this.hold(open.length <= this.#limits.cap, `cap: ${open.length} pull requests are open`);
    this.hold(new Set(open.map(({ title }) => title)).size === open.length, "duplicate: an issue has two open PRs");
    this.hold(this.#hub.statusIssues.length <= 1, "duplicate: there are two status issues");
    if (name === "readPull") this.#headsRead.set(run, (result as PullState).head);
    // GitHub cannot be told "only if the head is this", so a push that came since the run last looked is excused, for now.
    if (name === "setDraft" && args[1] === false)
      this.hold(this.#isProved(this.#headsRead.get(run) ?? ""), `ready: #${args[0]} was marked ready without evidence`);
    if (name === "setStatus" && (args[1] as Status).state === "success") {
      const check = (args[1] as Status).context === "nightloop/gate" ? "verify" : "criterion";
      const isPassed = this.#passed.has(`${check} ${this.#git.treeOf(args[0] as string)}`);
      this.hold(isPassed, `ready: a commit got a green status, and ${check} never passed on it`);
    }
  }

  isBudgetUsed() {
    if (this.ledger.forfeits?.length) return true;
    return (
      /budget/.test(this.ledger.runs.at(-1)?.why ?? "") || this.#spent[dayOf(Date.now())] >= this.#limits.dailyDollars
    );
  }

  /** Once the trouble is over and a run has found nothing more to do. */
  pullsAtRest() {
    const { tasks } = this.ledger;
    for (const { number, state, draft, head, branch, labels, comments } of this.#hub.pulls) {
      const replies = comments.filter(({ author }) => !author).map(({ body }) => body.split("\n")[0]);
      this.hold(new Set(replies).size === replies.length, `duplicate: a request on #${number} was answered twice`);
      if (state !== "open") continue;
      const { progress, closed } = tasks.find((task) => branchOf(task) === branch) ?? {};
      this.hold(progress && !closed, `cap: #${number} is open and holds no slot`);
      const outcome = progress?.at === "settled" && progress.head === head ? progress.outcome : undefined;
      this.hold(
        draft || (outcome === "ready" && this.#isProved(head)),
        `ready: #${number} is ready, and is ${outcome}`,
      );
      if (progress?.at !== "settled") continue;
      const shown = labels.includes("nightloop:parked") ? "parked" : draft ? "draft" : "ready";
      this.hold(shown === outcome, `shown: #${number} shows ${shown}, and is ${outcome}`);
    }
  }

  ledgerAtRest() {
    const { tasks, faults, goals } = this.ledger;
    const isHeld = goals.backlog?.paused;
    for (const { id, progress, published } of tasks.filter(({ closed }) => !closed))
      this.hold(progress.at === "settled" ? published : isHeld, `stuck: ${id} is still ${progress.at}`);
    this.hold(faults.length === 0, `stuck: a fault stands: ${faults[0]?.step}: ${faults[0]?.message}`);
    this.hold(this.#hub.statusIssues.length === 1, "stuck: there is no status issue");
  }
}
