import type { Goal } from "../contract/schema.ts";
import { applyPatch } from "../git/commits.ts";
import { patchBetween } from "../git/trees.ts";
import { redactAll } from "../secrets/scanner.ts";
import { messageOf } from "../task/fault.ts";
import { type Account, CONVERSATION_FILE, type TaskRecord, WORK_PATCH } from "../task/record.ts";
import type { Sha, Spent } from "../task/task.ts";
import { clip, dollars } from "../task/words.ts";
import { type Bench, type Captured, openBench } from "../workspace/bench.ts";
import { cutShort } from "../workspace/cut-short.ts";
import { hire } from "../workspace/hire.ts";
import type { Turn } from "../workspace/turn.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkBase } from "./base.ts";
import { endingOf, exhausted } from "./ending.ts";
import { nextPrompt, openingPrompt, type Situation } from "./prompt.ts";

const LONGEST_SUMMARY = 20_000;
const MOST_FLAGS = 1000;

export type AttemptOrder = {
  workspace: Workspace;
  goal: Goal;
  base: Sha;
  parent: Sha;
  record: TaskRecord;
  spent: Spent;
  /** The most that this run may spend on it. It is below what the task has left when the day's budget is. */
  allowance: number;
  checkpointMs: number;
  logUrl: string | undefined;
  save: (record: TaskRecord, spent: Spent) => Promise<void>;
};

export function emptyAccount(agent: string): Account {
  return { agent, summaries: [], flagged: [], idleTurns: 0, refusedHosts: [], withheld: [] };
}

/** Works in turns until the account has an ending, saving as it goes. If it throws, the work so far is saved. */
export async function attempt(order: AttemptOrder): Promise<void> {
  const { workspace, goal, base, parent } = order;
  const { site } = workspace;
  const { brief } = order.record;
  const [hired, scope, { failing, rewrites }] = await Promise.all([
    hire(site, site.contract.agent),
    workspace.scope(base, goal, brief.items),
    checkBase(workspace, base, goal, brief.items),
  ]);
  let { files } = order.record;
  let account: Account = {
    ...(order.record.account ?? emptyAccount("")),
    agent: hired.agent.title,
    logUrl: order.logUrl,
  };
  let { spent } = order;
  const conversation = files[CONVERSATION_FILE] && JSON.parse(String(files[CONVERSATION_FILE]));
  if (!conversation) account.session = undefined;
  const ceiling = Math.min(goal.budget.dollars, spent.dollars + order.allowance);
  const save = (sofar: Spent): Promise<void> => order.save({ ...order.record, account, files }, sofar);

  async function take(captured: Captured): Promise<void> {
    if (captured.kind === "failed") return;
    account = { ...account, withheld: captured.withheld };
    files = { ...files, [WORK_PATCH]: await patchBetween(site.repository, parent, captured.work) };
    if (captured.conversation)
      files = {
        ...files,
        [CONVERSATION_FILE]: Buffer.from(JSON.stringify(await redactAll(site.scanner, captured.conversation))),
      };
  }

  /** A turn can last most of an hour, so its work is saved while it runs. */
  async function turnWithCheckpoints(bench: Bench, prompt: string): Promise<Turn> {
    const startedAt = Date.now();
    let live = (): number => 0;
    let saving: Promise<void> | undefined;
    const checkpoint = async (): Promise<void> => {
      await take(await bench.capture());
      await save({
        ...spent,
        dollars: spent.dollars + live(),
        seconds: spent.seconds + (Date.now() - startedAt) / 1000,
      });
    };
    const timer = setInterval(() => {
      saving ??= checkpoint()
        .catch((error) => site.log.say(`A checkpoint was not saved: ${messageOf(error)}`))
        .finally(() => (saving = undefined));
    }, order.checkpointMs);
    try {
      const timeoutMs = (goal.budget.minutes * 60 - spent.seconds) * 1000;
      return await bench.turn({
        prompt,
        timeoutMs,
        dollars: ceiling - spent.dollars,
        session: account.session,
        onStart: (read) => (live = read),
      });
    } finally {
      clearInterval(timer);
      await saving;
    }
  }

  const bench = await openBench(workspace, {
    base,
    parent,
    scope,
    rewrites,
    hired,
    patch: files[WORK_PATCH],
    conversation,
  });
  try {
    let lastTree = files[WORK_PATCH]?.length
      ? await applyPatch(site.repository, parent, files[WORK_PATCH])
      : await workspace.treeOf(parent);
    account.ending = exhausted(goal.budget, spent);
    if (account.ending) await save(spent);
    while (!account.ending) {
      site.signal.throwIfAborted();
      const left = {
        minutes: goal.budget.minutes - spent.seconds / 60,
        dollars: goal.budget.dollars - spent.dollars,
        turns: goal.budget.turns - spent.turns,
      };
      const situation: Situation = {
        brief,
        goal,
        account,
        hosts: bench.hosts,
        failing,
        hasEarlierWork: Boolean(files[WORK_PATCH]?.length),
        left,
      };
      site.log.say(`Turn ${spent.turns + 1} of ${hired.agent.title}.`);
      const turn = await turnWithCheckpoints(bench, account.session ? nextPrompt(situation) : openingPrompt(situation));
      const stop = cutShort(turn, site.signal, ceiling < goal.budget.dollars);
      if (!stop && account.session && turn.requests === 0 && turn.report.kind === "absent") {
        site.log.say("The agent could not continue its conversation, so it starts a new one from its summaries.");
        account = { ...account, session: undefined };
        continue;
      }
      // A sandbox that was ended before the agent began may not have the checkpoint in it yet.
      if (stop && !turn.began) throw stop;
      const captured = await bench.capture();
      await take(captured);
      spent = {
        dollars: spent.dollars + turn.dollars,
        seconds: spent.seconds + turn.seconds,
        turns: spent.turns + (stop ? 0 : 1),
      };
      const tree = captured.kind === "captured" ? captured.tree : lastTree;
      account = { ...withTurn(account, turn), idleTurns: tree !== lastTree ? 0 : account.idleTurns + (stop ? 0 : 1) };
      lastTree = tree;
      if (!stop) account.ending = endingOf(turn, account, goal.budget) ?? exhausted(goal.budget, spent);
      if (!stop && captured.kind === "failed") {
        account.withheld = [
          {
            reason: "unpublishable",
            why: `the last turn's files could not be taken from the sandbox (${captured.why})`,
          },
        ];
        account.ending ??= { kind: "done", detail: "" };
      }
      account.badReport = turn.report.kind === "refused" ? turn.report.why : undefined;
      // With nothing done and nothing spent there is nothing to resume, and the issue stays as it was.
      if (!stop || order.record.account || spent.dollars > 0 || files[WORK_PATCH]?.length) await save(spent);
      if (stop) throw stop;
      site.log.say(`The turn ended: ${account.ending?.kind ?? "continue"}, ${dollars(spent.dollars)} so far.`);
    }
  } finally {
    void bench.close();
  }
}

function withTurn(account: Account, turn: Turn): Account {
  const report = turn.report.kind === "read" ? turn.report.value : undefined;
  const summary = (report?.summary || (turn.trouble || turn.error ? "" : turn.said))?.trim();
  const flagged = report?.flagged
    ?.slice(0, MOST_FLAGS)
    .map(({ item, reason }) => ({ item: clip(item, 1000), reason: clip(reason, 2000) }));
  return {
    ...account,
    summaries: summary ? [...account.summaries, clip(summary, LONGEST_SUMMARY)] : account.summaries,
    flagged: flagged ?? account.flagged,
    session: turn.requests > 0 ? (turn.session ?? account.session) : account.session,
    refusedHosts: [...new Set([...account.refusedHosts, ...turn.refusedHosts])],
  };
}
