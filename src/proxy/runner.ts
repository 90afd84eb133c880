import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { inSubnet, isLoopback, parseAuthority, type Target } from "./address.ts";

/** The runner's own proxy for a target, if it has one. Lower case wins, as in curl and the Actions runner. */
export function proxyFor(target: Target, secure: boolean, env: NodeJS.ProcessEnv): URL | undefined {
  const name = secure ? "https_proxy" : "http_proxy";
  const value = setting(env, name);
  if (!value || isLoopback(target.host)) return undefined;
  const exceptions = setting(env, "no_proxy").split(/[\s,]+/);
  if (exceptions.some((entry) => exempts(entry, target))) return undefined;
  const url = value.includes("://") ? value : `http://${value}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url);
  // The value may hold a password, so it is not shown.
  throw Object.assign(new Error(`${name.toUpperCase()} is not an http:// or https:// URL`), { code: "RUNNER_PROXY" });
}

export function proxyCredentials({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return { "proxy-authorization": `Basic ${Buffer.from(pair).toString("base64")}` };
}

/** Node's roots and the runner's. A file that cannot be read is passed over, as Node itself does. */
export function trustOf(env: NodeJS.ProcessEnv): SecureContext {
  const extra = [...new Set([env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE])].flatMap((path) => {
    try {
      return path ? [readFileSync(path, "utf8")] : [];
    } catch {
      return [];
    }
  });
  return createSecureContext(extra.length > 0 ? { ca: [...rootCertificates, ...extra] } : {});
}

function setting(env: NodeJS.ProcessEnv, name: string): string {
  return (env[name] || env[name.toUpperCase()] || "").trim();
}

function exempts(entry: string, { host, port }: Target): boolean {
  if (entry === "*") return true;
  if (entry.includes("/")) return inSubnet(host, entry);
  const exempt = parseAuthority(isIP(entry) === 6 ? `[${entry}]` : entry.replace(/^\*?\./, ""));
  return !!exempt && (exempt.port ?? port) === port && `.${host}`.endsWith(`.${exempt.host}`);
}
