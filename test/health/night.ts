import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Ledger } from "../../src/task/ledger.ts";
import type { GitHub } from "../rig/github/index.ts";
import { type Env, ROOT, startProduct } from "../rig/product.ts";
import { folder, type world } from "../rig/world.ts";
import { store } from "./report-ledgers.ts";

export type Night = Awaited<ReturnType<typeof world>>;

export const CHECK = "5f0c7a52-check-id";

/** A healthchecks.io on loopback. */
export async function monitor(answer = (response: ServerResponse): unknown => response.end("OK")) {
  const pings: { signal: string; run: string | null; reason: string }[] = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://monitor");
    const signal = pathname === `/${CHECK}` ? "success" : pathname.replace(`/${CHECK}/`, "");
    pings.push({ signal, run: searchParams.get("rid"), reason: await text(request) });
    answer(response);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return {
    pings,
    /** Those since it was last asked. */
    signals: () => pings.splice(0).map(({ signal }) => signal),
    env: { NIGHTLOOP_HEARTBEAT_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${CHECK}` },
  };
}

/** Runs the action's entry as its step does. `errors` are what the job's page would show. */
export async function step({ github, cache }: Night, env: Env = {}) {
  const [summary, outputs] = ["summary", "outputs"].map((name) => join(folder(), name));
  for (const file of [summary, outputs]) writeFileSync(file, "");
  const runner = { GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: outputs, RUNNER_TEMP: folder() };
  const result = await startProduct([], {
    entry: join(ROOT, "dist/action.js"),
    env: { ...github.env, ...runner, NIGHTLOOP_CACHE: cache, ...env },
  }).finished;
  const errors = [...result.stdout.matchAll(/^::error::(.*)$/gm)].map(([, line]) => line.replaceAll("%0A", "\n"));
  return { ...result, errors, summary: readFileSync(summary, "utf8") };
}

/** Moves every moment in the ledger back, but for those that must match GitHub's. */
export function age({ github, ledger }: Night, ms: number) {
  const isMoment = (key: string, value: unknown) => typeof value === "number" && value > 1e12 && key !== "labelledAt";
  store(
    github,
    JSON.stringify(ledger(), (key, value) => (isMoment(key, value) ? value - ms : value)),
  );
}

export function amend({ github, ledger }: Night, changes: Partial<Ledger>) {
  store(github, { ...ledger(), ...changes });
}

/** The API requests since it was last asked. */
export function calls(github: GitHub) {
  return github.requests.splice(0).map(({ summary }) => summary);
}
