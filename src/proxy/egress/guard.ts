import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { authorityOf, isGuarded, isLoopback, parseAuthority, type Target } from "../address.ts";
import type { Destination } from "../dial.ts";
import type { ProxyOptions } from "../types.ts";

const WEB_PORTS = [80, 443];
/** Behind a proxy the runner often has no outside DNS, and finding that out can take long. */
const PROXIED_LOOKUP_MS = 1000;

export type Rules = Pick<ProxyOptions, "hosts" | "alsoHosts" | "resolve">;

/** Where to connect, or nothing if the target is refused. Throws if its name cannot be resolved. */
export async function admit(target: Target, rules: Rules, proxied: boolean): Promise<Destination | undefined> {
  const { host } = target;
  const entries = [...(rules.hosts === "any" ? [] : rules.hosts), ...(rules.alsoHosts ?? [])];
  const matching = entries.filter((entry) => allows(entry, target));
  if (isLoopback(host) && matching.some((entry) => parseAuthority(entry)?.port)) {
    return { ...target, addresses: ["127.0.0.1", "::1"] };
  }
  // A refused name is never looked up, as the query itself would carry data out.
  if ((rules.hosts !== "any" && matching.length === 0) || isGuarded(host)) return undefined;
  if (isIP(host)) return target;

  const found = (rules.resolve ?? resolve)(host);
  // The runner's proxy resolves the name again and has the last word, so here a look-up can only refuse.
  const addresses = await (proxied
    ? Promise.race([found.catch(() => []), sleep(PROXIED_LOOKUP_MS, [], { ref: false })])
    : found);
  return addresses.some(isGuarded) ? undefined : { ...target, addresses };
}

export function allows(entry: string, { host, port }: Target): boolean {
  const wildcard = entry.startsWith("*.");
  const allowed = parseAuthority(wildcard ? entry.slice(2) : entry);
  if (!allowed || !(allowed.port ? [allowed.port] : WEB_PORTS).includes(port)) return false;
  return wildcard ? host.endsWith(`.${allowed.host}`) : host === allowed.host;
}

/** The allow-list entry that would let a target through. */
export function entryFor(target: Target): string {
  const authority = authorityOf(target);
  return WEB_PORTS.includes(target.port) && !isLoopback(target.host) ? authority.replace(/:\d+$/, "") : authority;
}

async function resolve(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}
