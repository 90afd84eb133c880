import { randomBytes } from "node:crypto";
import { createClock } from "./clock.ts";
import { Refusal } from "./errors.ts";
import type { Repository } from "./git/repository.ts";
import type {
  Access,
  Call,
  Comment,
  Issue,
  Item,
  Label,
  Mention,
  Pull,
  Role,
  Scope,
  Settings,
  Status,
} from "./types.ts";

export const OWNER = "acme";
export const NAME = "shop";
export const FULL_NAME = `${OWNER}/${NAME}`;
export const BOT = "github-actions[bot]";

export type State = ReturnType<typeof createState>;

export function createState(repository: Repository, url: string) {
  // Comment ids on GitHub have outgrown 32 bits.
  let lastId = 3_000_000_000;
  const settings: Settings = {
    token: `ghs_${randomBytes(18).toString("hex")}`,
    login: BOT,
    permissions: { contents: "write", issues: "write", "pull-requests": "write", statuses: "write" },
    actionsMayCreatePulls: true,
    refuseStaleWorkflows: false,
    rules: { branches: [], paths: [], secrets: [] },
  };
  return {
    repository,
    url,
    settings,
    /** When each of the App's tokens works. Clear it to revoke them. */
    appTokens: new Map<string, { from: number; until: number }>(),
    clock: createClock(),
    nextId: () => ++lastId,
    users: new Map<string, Role>([
      ["maintainer", "maintain"],
      ["outsider", "none"],
    ]),
    items: new Map<number, Item>(),
    issues: [] as Issue[],
    pulls: [] as Pull[],
    labels: [] as Label[],
    comments: [] as Comment[],
    statuses: [] as Status[],
    mentions: [] as Mention[],
    requests: [] as Call[],
    pushes: [] as Call[],
    fetches: [] as Call[],
    unimplemented: [] as string[],
  };
}

export function accepts({ settings, appTokens }: State, token = "") {
  const life = appTokens.get(token);
  return life ? life.from <= Date.now() && Date.now() < life.until : token === settings.token;
}

export function may(state: State, access: Exclude<Access, "none">, scope: Scope) {
  const held = state.settings.permissions[scope];
  return held === "write" || held === access;
}

export function demand(state: State, access: Exclude<Access, "none">, scope: Scope) {
  if (!may(state, access, scope)) throw new Refusal(403, "Resource not accessible by integration");
}

export const scopeOf = (item: Item): Scope => (item.kind === "pull" ? "pull-requests" : "issues");
export const sameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
export const isBot = (login: string) => login.endsWith("[bot]");
export const nodeId = (item: Item) => `${item.kind === "pull" ? "PR" : "I"}_${item.id}`;

export function urlOf(state: State, item: Item) {
  return `${state.url}/${FULL_NAME}/${item.kind === "pull" ? "pull" : "issues"}/${item.number}`;
}
