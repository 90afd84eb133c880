import { BlockList, isIP } from "node:net";

/** `host` is in lower case, with no brackets and no final dot. */
export type Target = { host: string; port: number };

// A BlockList holds IPv4-mapped addresses to its IPv4 rules.
const LOOPBACK = subnets("127.0.0.0/8", "::1/128");
const UNSPECIFIED_OR_LINK_LOCAL = subnets("0.0.0.0/8", "::/96", "169.254.0.0/16", "fe80::/10");
/** Cloud metadata services that lie outside the link-local ranges. */
const METADATA = subnets("168.63.129.16/32", "100.100.100.200/32", "fd00:ec2::254/128");

export function isLoopback(host: string): boolean {
  return /(^|\.)localhost$/.test(host) || holds(LOOPBACK, host);
}

/** Whether connecting there would reach the runner itself or its cloud's credentials. */
export function isGuarded(host: string): boolean {
  return isLoopback(host) || holds(UNSPECIFIED_OR_LINK_LOCAL, host) || holds(METADATA, host);
}

export function inSubnet(host: string, cidr: string): boolean {
  try {
    return holds(subnets(cidr), host);
  } catch {
    return false;
  }
}

/** Reads `host` or `host:port`. The URL parser turns spellings such as `0x7f.1` into the plain address. */
export function parseAuthority(text: string): { host: string; port: number | undefined } | undefined {
  const [, name, digits] = /^(\[[\da-f:.]+\]|[\w.-]{1,253})(?::(\d{1,5}))?$/i.exec(text) ?? [];
  if (!name || !URL.canParse(`http://${name}`)) return undefined;
  const host = hostOf(new URL(`http://${name}`));
  const port = digits === undefined ? undefined : Number(digits);
  if (port === 0 || (port ?? 0) > 65_535) return undefined;
  return isIP(host) || host.split(".").every((label) => /^\w[\w-]{0,62}$/.test(label)) ? { host, port } : undefined;
}

export function targetOf(url: URL): Target {
  return { host: hostOf(url), port: Number(url.port || (url.protocol === "https:" ? 443 : 80)) };
}

export function authorityOf({ host, port }: Target): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|[\].]$/g, "");
}

function holds(list: BlockList, host: string): boolean {
  const address = host.replace(/%.*/, "");
  return isIP(address) !== 0 && list.check(address, familyOf(address));
}

function subnets(...cidrs: string[]): BlockList {
  const list = new BlockList();
  for (const cidr of cidrs) {
    const [address = "", bits] = cidr.split("/");
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}
