import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { writeOpenFile } from "../host.ts";
import { namesIn } from "../paths.ts";
import { HOME, type Mount } from "../types.ts";
import type { User } from "../user.ts";

/** The sandbox's user and its host both go by this. */
export const NAME = "nightloop";

export type Link = { path: string; to: string };

const ROOTS = ["/usr", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/** Only what programs need in order to start: no keys, and no package manager's settings, which may hold tokens. */
const ETC_NAMES =
  /^(alternatives|ld\.so\.(cache|conf|conf\.d)|ld-musl-.*|fonts|chromium(\.d)?|java(-.*)?|python[\d.]*|perl|php|R|mono|crypto-policies|terminfo|os-release|debian_version|localtime|mime\.types|protocols|services)$/;
const ETC_PATHS = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "ca-certificates/extracted",
  "pki/ca-trust/extracted",
  "pki/tls/certs",
  "pki/tls/cert.pem",
  "pki/tls/openssl.cnf",
  "maven/m2.conf",
  "maven/logging",
];

/** The runner's programs and libraries. On most systems /bin and the like are links into /usr. */
export function systemFiles(): { paths: string[]; links: Link[] } {
  const roots = ROOTS.filter((root) => existsSync(root));
  const linked = roots.filter((root) => lstatSync(root).isSymbolicLink() && /^\/?usr\//.test(readlinkSync(root)));
  const etc = [...namesIn("/etc").filter((name) => ETC_NAMES.test(name)), ...ETC_PATHS].map((name) => `/etc/${name}`);
  return {
    paths: [...roots.filter((root) => !linked.includes(root)), ...etc.filter((path) => existsSync(path))],
    links: linked.map((path) => ({ path, to: readlinkSync(path) })),
  };
}

/** Names for the user and for loopback, written afresh so that the runner's own stay unseen. */
export function identityFiles(folder: string, { uid, gid }: User): Mount[] {
  const files = {
    passwd: ["root:x:0:0::/:/bin/false", `${NAME}:x:${uid}:${gid}::${HOME}:/bin/sh`],
    group: ["root:x:0:", `${NAME}:x:${gid}:`],
    hosts: [`127.0.0.1 localhost ${NAME}`, "::1 ip6-localhost ip6-loopback"],
    "nsswitch.conf": ["passwd: files", "group: files", "hosts: files"],
  };
  return Object.entries(files).map(([name, lines]) => {
    writeOpenFile(join(folder, name), `${lines.join("\n")}\n`);
    return { source: join(folder, name), target: `/etc/${name}` };
  });
}
