import type { Call, Reply } from "./types.ts";

/** A string is a call's whole summary or its kind; a pattern is tried on the summary. */
export type Match = string | RegExp | ((call: Call) => boolean);

export type Action = {
  /** Awaited before the work. */
  before?: (call: Call) => unknown;
  /** Sent instead of doing the work. */
  reply?: Reply | "drop";
  /** Awaited after the work, before the client hears of it. */
  after?: (call: Call) => unknown;
  /** Sent in place of the true reply, once the work is done. */
  replyAfter?: Reply | "drop";
};

export type Interceptor = ReturnType<typeof createInterceptor>;

export function createInterceptor() {
  const traps = new Set<(call: Call) => Action | undefined>();
  return {
    /** Lets `skip` matching calls through, then acts on the next `times`. The oldest trap that matches wins. */
    add(match: Match, action: Action, { times = 1, skip = 0 } = {}) {
      const hits: Call[] = [];
      let seen = 0;
      const trap = (call: Call) => {
        if (hits.length >= times || !matches(match, call) || ++seen <= skip) return undefined;
        hits.push(call);
        return action;
      };
      traps.add(trap);
      return { hits, remove: () => void traps.delete(trap) };
    },
    async run(call: Call, work: () => Reply | Promise<Reply>): Promise<Reply | "drop"> {
      let action: Action | undefined;
      for (const trap of traps) action ??= trap(call);
      await action?.before?.(call);
      const reply = action?.reply ?? (await work());
      await action?.after?.(call);
      return action?.replyAfter ?? reply;
    },
  };
}

function matches(match: Match, call: Call) {
  if (typeof match === "string") return match === call.summary || match === call.kind;
  return typeof match === "function" ? match(call) : call.summary.search(match) >= 0;
}
