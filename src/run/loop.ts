import { randomUUID } from "node:crypto";
import { Remote } from "../git/remote.ts";
import { type GitHub, openGitHub } from "../github/github.ts";
import { gitLedger, type LedgerStore } from "../ledger/store.ts";
import { type Footprint, type Host, withFootprint } from "./footprint.ts";
import { type Hosting, readHosting } from "./hosting.ts";

export type Loop = Footprint & {
  id: string;
  startedAt: number;
  hosting: Hosting;
  github: GitHub;
  remote: Remote;
  store: LedgerStore;
  leaseMs: number;
};

export function withLoop<T>(host: Host, work: (loop: Loop) => Promise<T>): Promise<T> {
  const hosting = readHosting(host.settings.env);
  return withFootprint(host, async (footprint) => {
    const { signIn } = hosting;
    const token =
      "token" in signIn
        ? async (): Promise<string> => signIn.token
        : (await import("../github/app.ts")).appTokens(signIn, hosting, (minted) => host.settings.secrets.push(minted));
    const remote = new Remote(footprint.repository, hosting.gitUrl, token);
    const github = openGitHub({ ...hosting, token }, footprint.signal, host.say);
    return work({
      ...footprint,
      id: randomUUID().slice(0, 13),
      startedAt: Date.now(),
      hosting,
      github,
      remote,
      store: gitLedger(remote),
      leaseMs: host.settings.leaseMs,
    });
  });
}
