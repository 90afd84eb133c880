import { applyPatch } from "../git/commits.ts";
import { Withdrawn } from "../task/interruption.ts";
import { CONVERSATION_FILE, WORK_PATCH } from "../task/record.ts";
import { plus, type Sha } from "../task/task.ts";
import { dollars } from "../task/words.ts";
import type { Bench } from "../workspace/bench.ts";
import type { Captured } from "../workspace/capture.ts";
import { cutShort } from "../workspace/cut-short.ts";
import { hire } from "../workspace/hire.ts";
import type { Turn } from "../workspace/turn.ts";
import { emptyAccount, withTurn } from "./account.ts";
import { type BaseCheck, checkBase } from "./base.ts";
import { endingOf, exhausted } from "./ending.ts";
import { Notebook } from "./notebook.ts";
import type { AttemptOrder } from "./order.ts";
import { nextPrompt, openingPrompt, type Situation } from "./prompt.ts";
import { type Start, startOf } from "./start.ts";
import { watchedTurn } from "./watch.ts";

type Seat = { bench: Bench; notebook: Notebook };
/** `tree` is the work as the latest turn left it. */
type Sitting = Seat & { order: AttemptOrder; start: Start; base: BaseCheck; tree: Sha | undefined };

/** Works in turns until the account has an ending, saving as it goes. If it throws, the work so far is saved. */
export async function attempt(order: AttemptOrder): Promise<void> {
  const { workspace, goal, record } = order;
  const { repository } = workspace.site;
  const start = await startOf(repository, order.progress);
  const checking = checkBase(workspace, start.base, goal, record.brief.items);
  const seating = takeSeat(order, start);
  try {
    const [base, { bench, notebook }, tree] = await Promise.all([
      checking,
      seating,
      applyPatch(repository, start.commit, record.files[WORK_PATCH] ?? Buffer.alloc(0)),
    ]);
    const sitting = { order, start, base, bench, notebook, tree };
    notebook.note({ ending: exhausted(goal.budget, notebook.spent) });
    if (notebook.account.ending) await notebook.save();
    while (!notebook.account.ending) await takeTurn(sitting);
  } finally {
    seating.then(({ bench }) => bench.close()).catch(() => {});
  }
}

/** Gives the agent a bench with its earlier work and conversation on it. Nothing runs there until the first turn. */
async function takeSeat(order: AttemptOrder, { base, commit: parent }: Start): Promise<Seat> {
  const { workspace, goal, logUrl } = order;
  const { brief, files, account = emptyAccount() } = order.record;
  const [hired, scope] = await Promise.all([
    hire(workspace.site, workspace.site.contract.agent),
    workspace.scope(base, goal, brief.items),
  ]);
  const saved = files[CONVERSATION_FILE];
  const conversation = saved && hired.agent.conversations ? JSON.parse(String(saved)) : undefined;
  const session = conversation && account.session;
  const bench = await workspace.bench({ base, parent, scope, hired, patch: files[WORK_PATCH], conversation });
  await workspace.expectChecks(base);
  return { bench, notebook: new Notebook(order, parent, { ...account, agent: hired.agent.title, logUrl, session }) };
}

async function takeTurn(sitting: Sitting): Promise<void> {
  const { order, bench, notebook } = sitting;
  const { log, signal } = order.workspace.site;
  signal.throwIfAborted();
  const situation = situationOf(sitting);
  const { account, left } = situation;
  const allowed = await order.reserve(left.dollars);
  log.say(`Turn ${notebook.spent.turns + 1} of ${account.agent}.`);
  const { turn, isWithdrawn } = await watchedTurn(order, bench, notebook, {
    prompt: account.session && account.briefed ? nextPrompt(situation) : openingPrompt(situation),
    timeoutMs: left.minutes * 60_000,
    dollars: allowed,
    session: account.session,
    rewrites: sitting.base.rewrites,
  });

  // A sandbox that was ended before the agent began may not have the checkpoint in it, so nothing is captured.
  const stop = isWithdrawn ? new Withdrawn() : cutShort(turn, signal, allowed < left.dollars);
  if (stop) {
    if (turn.began) await saveUnfinished(sitting, turn);
    throw stop;
  }
  if (!turn.began) {
    notebook.note({ ending: endingOf(turn, account, order.goal.budget) });
    return notebook.save();
  }
  if (account.session && turn.requests === 0 && turn.report.kind === "absent" && turn.exit.kind !== "over-limit") {
    log.say("The agent could not continue its conversation, so it starts a new one from its summaries.");
    return notebook.note({ session: undefined });
  }
  const [, isWanted] = await Promise.all([conclude(sitting, turn), order.isWanted()]);
  await notebook.save();
  if (!isWanted) throw new Withdrawn();
  log.say(`The turn ended: ${notebook.account.ending?.kind ?? "continue"}, ${dollars(notebook.spent.dollars)} so far.`);
}

function situationOf({ order, start, base, bench, notebook }: Sitting): Situation {
  const { goal, record } = order;
  const { account, spent } = notebook;
  return {
    brief: record.brief,
    goal,
    account,
    hosts: bench.hosts,
    failing: base.failing,
    hasEarlierWork: notebook.hasWork,
    left: {
      minutes: goal.budget.minutes - spent.seconds / 60,
      dollars: goal.budget.dollars - spent.dollars,
      turns: goal.budget.turns - spent.turns,
    },
    neighbours: order.neighbours,
    asked: order.progress.asked,
    feedback: record.feedback,
    conflicts: start.conflicts,
    // Once a turn has run, the files in the view are the agent's own again.
    lost: account.withheld === record.account?.withheld ? account.withheld : [],
  };
}

/** Enters a turn's work, words and cost. One that was cut short counts as no turn. */
async function enter(sitting: Sitting, turn: Turn, turns: 0 | 1): Promise<Captured> {
  const { bench, notebook } = sitting;
  const captured = await bench.capture();
  await notebook.keep(captured);
  const tree = captured.kind === "captured" ? captured.tree : sitting.tree;
  const idleTurns = tree === sitting.tree ? notebook.account.idleTurns + turns : 0;
  sitting.tree = tree;
  notebook.spent = plus(notebook.spent, { dollars: turn.dollars, seconds: turn.seconds, turns });
  notebook.note({ ...withTurn(notebook.account, turn), idleTurns });
  return captured;
}

async function saveUnfinished(sitting: Sitting, turn: Turn): Promise<void> {
  const { order, notebook } = sitting;
  await enter(sitting, turn, 0);
  notebook.note({ badReport: badReportOf(turn) });
  // With nothing done and nothing spent there is nothing to resume, and the issue stays as it was.
  if (order.record.account || notebook.spent.dollars > 0 || notebook.hasWork) await notebook.save();
}

/** Enters a turn that ran its course, and whether it ends the attempt. */
async function conclude(sitting: Sitting, turn: Turn): Promise<void> {
  const { notebook } = sitting;
  const { budget } = sitting.order.goal;
  const captured = await enter(sitting, turn, 1);
  const ending = endingOf(turn, notebook.account, budget) ?? exhausted(budget, notebook.spent);
  notebook.note({ ending, badReport: badReportOf(turn) });
  if (captured.kind === "captured") return;
  const why = `the last turn's files could not be taken from the sandbox (${captured.why})`;
  notebook.note({ withheld: [{ reason: "unpublishable", why }], ending: ending ?? { kind: "done", detail: "" } });
}

function badReportOf({ report }: Turn): string | undefined {
  return report.kind === "refused" ? report.why : undefined;
}
