import { createPrivateKey } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import signJwt from "universal-github-app-jwt";
import { BadInput, Fault } from "../task/fault.ts";
import { type Connection, openClient, Refused } from "./client.ts";

const RENEW_EARLY_MS = 5 * 60_000;
/** GitHub can refuse a token for the first few seconds of its life, until all its servers have heard of it. */
const SPREAD_MS = 5_000;

export type App = { id: string; privateKey: string };

type Minted = { token: string; expires_at: string };

function readKey(pem: string): string {
  try {
    // A key that was pasted on one line has its line breaks spelt out.
    return String(createPrivateKey(pem.replaceAll("\\n", "\n")).export({ type: "pkcs8", format: "pem" }));
  } catch (cause) {
    throw new BadInput("The input app-private-key is not a private key.", {
      remedy: "Give the whole .pem file that GitHub generated for the App.",
      cause,
    });
  }
}

/** Installation tokens for this repository alone. Each lasts an hour, so a long run gets new ones as it goes. */
export function appTokens(
  app: App,
  connection: Omit<Connection, "token">,
  onToken: (token: string) => void,
): Connection["token"] {
  const privateKey = readKey(app.privateKey);
  const asApp = openClient(
    { ...connection, token: async () => (await signJwt({ id: app.id, privateKey })).token },
    new AbortController().signal,
    () => {},
  );
  let current: Promise<Minted> | undefined;
  let installation: { id: number } | undefined;
  let mintedAt = 0;

  async function mint(pauseMs: number): Promise<Minted> {
    try {
      const call = { needs: "access" };
      installation ??= await asApp.rest<{ id: number }>("GET /repos/{owner}/{repo}/installation", {}, call);
      const { id } = installation;
      const only = { id, repositories: [connection.repository.split("/")[1]], owner: undefined, repo: undefined };
      const minted = await asApp.rest<Minted>("POST /app/installations/{id}/access_tokens", only, call);
      onToken(minted.token);
      mintedAt = Date.now();
      await sleep(pauseMs);
      return minted;
    } catch (cause) {
      current = undefined;
      if (!(cause instanceof Refused)) throw cause;
      throw new Fault(`The GitHub App could not sign in. ${cause.message}`, {
        remedy: `Check app-id, app-private-key and this machine's clock, and that the App is installed on ${connection.repository}.`,
        cause,
      });
    }
  }

  return async (refused) => {
    const held = current;
    const old = await held;
    const isSpent = !old || old.token === refused || Date.parse(old.expires_at) - Date.now() < RENEW_EARLY_MS;
    const wasTooNew = old && old.token === refused && Date.now() - mintedAt < SPREAD_MS;
    // Of several callers that find it spent, only the first mints.
    if (!current || (isSpent && current === held)) current = mint(wasTooNew ? SPREAD_MS : 0);
    return (await current).token;
  };
}
