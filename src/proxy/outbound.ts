import { type ClientRequest, type OutgoingHttpHeaders, request } from "node:http";
import { isIP, type Socket } from "node:net";
import { connect as connectTls, type SecureContext } from "node:tls";
import { type Target, targetOf } from "./address.ts";
import { askForTunnel, type Destination, dial, type Pooled, pool, when } from "./dial.ts";
import { proxyCredentials, proxyFor, trustOf } from "./runner.ts";

type Message = { method: string; headers: OutgoingHttpHeaders; signal: AbortSignal; addresses?: string[] | undefined };

/** Connections from the runner, through its own proxy and with its own CAs. */
export type Outbound = {
  isProxied(target: Target, secure: boolean): boolean;
  tunnel(destination: Destination): Promise<Socket>;
  request(url: URL, message: Message): ClientRequest;
  close(): void;
};

export function openOutbound(env: NodeJS.ProcessEnv): Outbound {
  let trust: SecureContext | undefined;

  function secured(socket: Socket, host: string): Promise<Socket> {
    trust ??= trustOf(env);
    const tls = connectTls({ socket, host, servername: isIP(host) ? "" : host, secureContext: trust });
    return when(tls, "secureConnect");
  }

  async function dialProxy(proxy: URL): Promise<Socket> {
    const target = targetOf(proxy);
    const socket = await dial(target);
    return proxy.protocol === "https:" ? secured(socket, target.host) : socket;
  }

  async function tunnel(destination: Destination): Promise<Socket> {
    const proxy = proxyFor(destination, true, env);
    return proxy ? askForTunnel(await dialProxy(proxy), proxy, destination) : dial(destination);
  }

  const pools = { "http:": pool(), "https:": pool() };

  return {
    isProxied: (target, secure) => proxyFor(target, secure, env) !== undefined,
    tunnel,
    request(url, { addresses, headers, ...message }): ClientRequest {
      const destination = { ...targetOf(url), addresses };
      const secure = url.protocol === "https:";
      // Proxies commonly refuse to tunnel to port 80, so plain HTTP is handed over whole.
      const proxy = secure ? undefined : proxyFor(destination, false, env);
      const open = async (): Promise<Socket> => {
        if (secure) return secured(await tunnel(destination), destination.host);
        return proxy ? dialProxy(proxy) : dial(destination);
      };
      const options: Pooled = {
        ...message,
        ...targetOf(url),
        path: `${proxy ? url.origin : ""}${url.pathname}${url.search}`,
        headers: { ...headers, host: url.host, ...(proxy && proxyCredentials(proxy)) },
        agent: pools[secure ? "https:" : "http:"],
        open,
      };
      return request(options);
    },
    close(): void {
      for (const agent of Object.values(pools)) agent.destroy();
    },
  };
}
