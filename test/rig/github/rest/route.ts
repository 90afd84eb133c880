import { found, Unimplemented } from "../errors.ts";
import { demand, type State, scopeOf } from "../state.ts";
import type { Json, Reply } from "../types.ts";

export type Request = { state: State; url: URL; body: Json };

/** Keyed by method and path within the repository. `:x` takes one segment and `*x` several, passed on in order. */
export type Routes = Record<string, (request: Request, ...params: string[]) => Reply>;

export const ok = (body: unknown): Reply => ({ status: 200, body });
export const created = (body: unknown): Reply => ({ status: 201, body });

export function itemFor(state: State, number: string | number, access: "read" | "write") {
  const item = found(state.items.get(Number(number)));
  demand(state, access, scopeOf(item));
  return item;
}

export function page<T>(url: URL, all: T[], shape: (entry: T) => unknown, filters: string[] = []): Reply {
  for (const name of url.searchParams.keys()) {
    if (!["page", "per_page", ...filters].includes(name)) throw new Unimplemented(`?${name} on ${url.pathname}`);
  }
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", `${number + 1}`);
  const headers = number * size < all.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { status: 200, headers, body: all.slice((number - 1) * size, number * size).map(shape) };
}
