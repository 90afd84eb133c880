export type Credential = { kind: "api-key" | "claude-oauth"; value: string };

export type ModelAccess = {
  /** Whose inference paths are open. A `command` agent may use any. */
  providers: readonly ("anthropic" | "openai" | "google")[];
  credential: Credential;
  /** A gateway to use in place of the provider's own address. */
  baseUrl?: string | undefined;
  /** Once this much is spent, every further request is cut off. */
  dollars: number;
};

export type ProxyOptions = {
  /** The unix socket to listen on. */
  socket: string;
  /** Absent: no model request is let through. */
  model?: ModelAccess | undefined;
  /** `any` still refuses loopback and link-local. An entry is `host`, `*.host` (ports 80 and 443) or `host:port`. */
  hosts: "any" | readonly string[];
  /** Entries that hold beside `any`, so that a loopback `host:port` which the user listed stays open. */
  alsoHosts?: readonly string[] | undefined;
  /** Finds an egress host's addresses. The default is the system's resolver. */
  resolve?: ((host: string) => Promise<string[]>) | undefined;
  /** The runner's environment, for its own proxy and CA settings. */
  env: NodeJS.ProcessEnv;
  /** Called when going on is pointless (budget, credential, usage limit), so the agent need not be waited for. */
  onHalt?: (trouble: Trouble) => void;
};

export type Usage = { dollars: number; inputTokens: number; outputTokens: number; requests: number };

/** Why the latest model request got no answer. It comes from the provider's reply, never from the agent. */
export type Trouble =
  | { kind: "budget" }
  /** Key, billing, permission, model name or gateway address: a person must mend it. */
  | { kind: "misconfigured"; detail: string; remedy: string }
  /** `resetsAt` is in milliseconds since the epoch. */
  | { kind: "usage-limit"; detail: string; resetsAt?: number | undefined }
  | { kind: "outage"; detail: string };

export interface Proxy {
  usage(): Usage;
  /** Cleared by a later request that succeeds. */
  trouble(): Trouble | undefined;
  /** Models that were charged at the dearest known price, for want of their own. */
  unpricedModels(): string[];
  /** Each is written as an allow-list entry would be. */
  hosts(): { used: string[]; refused: string[] };
  /** Ends open connections. Usage is final once this resolves. */
  close(): Promise<void>;
}
