import { Refusal, Unimplemented } from "../errors.ts";
import { sameName } from "../state.ts";
import type { Item, Json } from "../types.ts";

/** A cursor holds a rank, not an offset, so paging neither skips nor repeats when the list changes under it. */
export function connection<T>(
  all: T[],
  { first, last, after, before }: Json,
  view: (entry: T) => unknown,
  rank: (entry: T, index: number) => number = (_, index) => index,
) {
  const [low, high] = [after ? decode(after) : -Infinity, before ? decode(before) : Infinity];
  const ranked = all.map((entry, index) => ({ entry, rank: rank(entry, index) })).sort((a, b) => a.rank - b.rank);
  const within = ranked.filter((row) => row.rank > low && row.rank < high);
  const rows = last ? within.slice(-last) : within.slice(0, first ?? undefined);
  const [start, end] = [rows[0], rows.at(-1)];
  return {
    totalCount: all.length,
    nodes: () => rows.map((row) => view(row.entry)),
    edges: () => rows.map((row) => ({ cursor: encode(row.rank), node: view(row.entry) })),
    pageInfo: () => ({
      hasPreviousPage: start !== undefined && start !== ranked[0],
      hasNextPage: end !== undefined && end !== ranked.at(-1),
      startCursor: start ? encode(start.rank) : null,
      endCursor: end ? encode(end.rank) : null,
    }),
  };
}

const encode = (rank: number) => Buffer.from(`cursor:${rank}`).toString("base64");

function decode(cursor: string) {
  const rank = /^cursor:(-?\d+)$/.exec(Buffer.from(cursor, "base64").toString())?.[1];
  if (!rank) throw new Refusal(422, `\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(rank);
}

export const stateOf = (item: Item) => (item.kind === "pull" && item.mergedAt ? "MERGED" : item.state.toUpperCase());

/** Issues or pull requests, by state and by any one of the labels. */
export function itemConnection<T extends Item>(all: T[], args: Json, view: (item: T) => unknown) {
  const { states, labels, orderBy } = args;
  const { field, direction } = orderBy ?? { field: "CREATED_AT", direction: "ASC" };
  if (field !== "CREATED_AT" && field !== "UPDATED_AT") throw new Unimplemented(`ordering by ${field}`);
  const matching = all
    .filter((item) => !states || states.includes(stateOf(item)))
    .filter((item) => !labels || item.labels.some((held) => labels.some((name: string) => sameName(name, held))));
  const sign = direction === "DESC" ? -1 : 1;
  // Every act has a second to itself, so times cannot tie.
  return connection(
    matching,
    args,
    view,
    (item) => sign * (field === "CREATED_AT" ? item.number : Date.parse(item.updatedAt)),
  );
}
