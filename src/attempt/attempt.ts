import type { Goal } from "../contract/schema.ts";
import { applyPatch } from "../git/commits.ts";
import { messageOf } from "../task/fault.ts";
import { Withdrawn } from "../task/interruption.ts";
import { CONVERSATION_FILE, type TaskRecord, WORK_PATCH } from "../task/record.ts";
import { NOTHING_SPENT, plus, type Spent } from "../task/task.ts";
import { dollars } from "../task/words.ts";
import { cutShort } from "../workspace/cut-short.ts";
import { hire } from "../workspace/hire.ts";
import type { Live, Turn } from "../workspace/turn.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkBase } from "./base.ts";
import { type Checkpoint, emptyAccount, withCapture, withSession, withTurn } from "./checkpoint.ts";
import { endingOf, exhausted } from "./ending.ts";
import { type Neighbour, nextPrompt, openingPrompt, type Situation } from "./prompt.ts";
import { type Attempting, startOf } from "./start.ts";

export type AttemptOrder = {
  workspace: Workspace;
  goal: Goal;
  progress: Attempting;
  record: TaskRecord;
  /** By the task, over all its attempts. */
  spent: Spent;
  neighbours: readonly Neighbour[];
  checkpointMs: number;
  logUrl: string | undefined;
  /** How much of this the day's budget allows. */
  reserve: (dollars: number) => Promise<number>;
  isWanted: () => Promise<boolean>;
  save: (record: TaskRecord, spent: Spent) => Promise<void>;
};

/** Works in turns until the account has an ending, saving as it goes. If it throws, the work so far is saved. */
export async function attempt(order: AttemptOrder): Promise<void> {
  const { workspace, goal, progress, neighbours } = order;
  const { site } = workspace;
  const { brief, feedback } = order.record;
  const { commit: parent, base, conflicts } = await startOf(site.repository, progress);
  const [hired, scope, { failing, rewrites }] = await Promise.all([
    hire(site, site.contract.agent),
    workspace.scope(base, goal, brief.items),
    checkBase(workspace, base, goal, brief.items),
  ]);
  const saved = order.record.files[CONVERSATION_FILE];
  const conversation = saved && hired.agent.conversations ? JSON.parse(String(saved)) : undefined;
  const earlier = order.record.account ?? emptyAccount();
  let checkpoint: Checkpoint = {
    ...order.record,
    account: { ...earlier, agent: hired.agent.title, logUrl: order.logUrl, session: conversation && earlier.session },
  };
  const before = progress.asked?.spentBefore ?? NOTHING_SPENT;
  let spent = plus(order.spent, before, -1);
  const save = (sofar: Spent): Promise<void> => order.save(checkpoint, plus(before, sofar));
  const note = (changes: Partial<Checkpoint["account"]>): void => {
    checkpoint = { ...checkpoint, account: { ...checkpoint.account, ...changes } };
  };
  const withdrawal = new AbortController();
  const hasWork = (): boolean => Boolean(checkpoint.files[WORK_PATCH]?.length);
  const bench = await workspace.bench({
    base,
    parent,
    scope,
    rewrites,
    hired,
    patch: checkpoint.files[WORK_PATCH],
    conversation,
  });

  /** A turn can last most of an hour, so while it runs its work is saved, and people are listened to. */
  async function watchedTurn(prompt: string, allowed: number): Promise<Turn> {
    const startedAt = Date.now();
    let live: Live | undefined;
    let saving: Promise<void> | undefined;
    const midTurn = async (): Promise<void> => {
      if (!live?.began()) return;
      checkpoint = await withCapture(site, checkpoint, parent, await bench.capture());
      note(withSession(checkpoint.account, live.session()));
      await save(plus(spent, { dollars: live.dollars(), seconds: (Date.now() - startedAt) / 1000 }));
      if (!(await order.isWanted())) withdrawal.abort();
    };
    const timer = setInterval(() => {
      saving ??= midTurn()
        .catch((error) => site.log.say(`A checkpoint was not saved: ${messageOf(error)}`))
        .finally(() => (saving = undefined));
    }, order.checkpointMs);
    try {
      const timeoutMs = (goal.budget.minutes * 60 - spent.seconds) * 1000;
      return await bench.turn({
        prompt,
        timeoutMs,
        dollars: allowed,
        session: checkpoint.account.session,
        signal: withdrawal.signal,
        onStart: (given) => (live = given),
      });
    } finally {
      clearInterval(timer);
      await saving;
    }
  }

  try {
    let lastTree = await applyPatch(site.repository, parent, checkpoint.files[WORK_PATCH] ?? Buffer.alloc(0));
    note({ ending: exhausted(goal.budget, spent) });
    if (checkpoint.account.ending) await save(spent);
    while (!checkpoint.account.ending) {
      site.signal.throwIfAborted();
      const { account } = checkpoint;
      const left = {
        minutes: goal.budget.minutes - spent.seconds / 60,
        dollars: goal.budget.dollars - spent.dollars,
        turns: goal.budget.turns - spent.turns,
      };
      const allowed = await order.reserve(left.dollars);
      const situation: Situation = {
        brief,
        goal,
        account,
        hosts: bench.hosts,
        failing,
        hasEarlierWork: hasWork(),
        left,
        neighbours,
        asked: progress.asked,
        feedback,
        conflicts,
        // Once a turn has run, the files in the view are the agent's own again.
        lost: account.withheld === earlier.withheld ? earlier.withheld : [],
      };
      site.log.say(`Turn ${spent.turns + 1} of ${hired.agent.title}.`);
      const turn = await watchedTurn(
        account.session && account.briefed ? nextPrompt(situation) : openingPrompt(situation),
        allowed,
      );
      const stop = withdrawal.signal.aborted ? new Withdrawn() : cutShort(turn, site.signal, allowed < left.dollars);
      // A sandbox that was ended before the agent began may not have the checkpoint in it, so nothing is captured.
      if (!turn.began) {
        if (stop) throw stop;
        note({ ending: endingOf(turn, account, goal.budget) });
        return await save(spent);
      }
      if (!stop && account.session && turn.requests === 0 && turn.report.kind === "absent") {
        site.log.say("The agent could not continue its conversation, so it starts a new one from its summaries.");
        note({ session: undefined });
        continue;
      }

      const [captured, isWanted] = await Promise.all([bench.capture(), stop ? true : order.isWanted()]);
      checkpoint = await withCapture(site, checkpoint, parent, captured);
      const counted = stop ? 0 : 1;
      spent = plus(spent, { dollars: turn.dollars, seconds: turn.seconds, turns: counted });
      const tree = captured.kind === "captured" ? captured.tree : lastTree;
      note({ ...withTurn(checkpoint.account, turn), idleTurns: tree === lastTree ? account.idleTurns + counted : 0 });
      lastTree = tree;
      if (!stop) note({ ending: endingOf(turn, checkpoint.account, goal.budget) ?? exhausted(goal.budget, spent) });
      if (!stop && captured.kind === "failed") {
        const why = `the last turn's files could not be taken from the sandbox (${captured.why})`;
        note({
          withheld: [{ reason: "unpublishable", why }],
          ending: checkpoint.account.ending ?? { kind: "done", detail: "" },
        });
      }
      note({ badReport: turn.report.kind === "refused" ? turn.report.why : undefined });
      // With nothing done and nothing spent there is nothing to resume, and the issue stays as it was.
      if (!stop || order.record.account || spent.dollars > 0 || hasWork()) await save(spent);
      if (stop || !isWanted) throw stop ?? new Withdrawn();
      site.log.say(
        `The turn ended: ${checkpoint.account.ending?.kind ?? "continue"}, ${dollars(spent.dollars)} so far.`,
      );
    }
  } finally {
    void bench.close();
  }
}
