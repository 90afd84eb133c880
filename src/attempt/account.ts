import type { Account } from "../task/record.ts";
import { clip } from "../task/words.ts";
import type { Turn } from "../workspace/turn.ts";

const LONGEST_SUMMARY = 20_000;
const SUMMARIES_KEPT = 20;
const MOST_FLAGS = 1000;

export function emptyAccount(): Account {
  return { agent: "", summaries: [], flagged: [], idleTurns: 0, refusedHosts: [], withheld: [] };
}

export function withSession(account: Account, session: string | undefined): Account {
  return session === undefined ? account : { ...account, session, briefed: true };
}

export function withTurn(account: Account, turn: Turn): Account {
  const report = turn.report.kind === "read" ? turn.report.value : undefined;
  const summary = (report?.summary || (turn.trouble || turn.error ? "" : turn.said))?.trim();
  const flagged = report?.flagged
    ?.slice(0, MOST_FLAGS)
    .map(({ item, reason }) => ({ item: clip(item.trim(), 1000), reason: clip(reason, 2000) }));
  return {
    ...withSession(account, turn.requests > 0 ? turn.session : undefined),
    summaries: summary
      ? [...account.summaries.slice(1 - SUMMARIES_KEPT), clip(summary, LONGEST_SUMMARY)]
      : account.summaries,
    flagged: flagged ? [...new Map(flagged.map((flag) => [flag.item, flag])).values()] : account.flagged,
    refusedHosts: [...new Set([...account.refusedHosts, ...turn.refusedHosts])],
  };
}
