import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { makeOpenFolder, writeOpenFile } from "../host.ts";
import { namesIn, real } from "../paths.ts";
import type { Mount } from "../types.ts";

const TARGET = "/nightloop/certificates";
const FILES = [
  "SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
  "CARGO_HTTP_CAINFO",
  "NPM_CONFIG_CAFILE",
  "npm_config_cafile",
  "DENO_CERT",
  "AWS_CA_BUNDLE",
  "NIX_SSL_CERT_FILE",
];
const CERTIFICATE = /-----BEGIN (TRUSTED )?CERTIFICATE-----[^-]+-----END (TRUSTED )?CERTIFICATE-----/g;
/** OpenSSL looks a certificate up by the hash of its subject. */
const HASHED_NAME = /^[0-9a-f]{8}\.\d+$/;

/** The runner's CA settings, pointing at copies wherever the originals are out of sight. */
export function certificates(
  folder: string,
  runner: NodeJS.ProcessEnv,
  shows: (path: string) => boolean,
): { mounts: Mount[]; env: Record<string, string> } {
  const copies = new Map<string, string>();
  const inside = (setting: string, copy: (from: string, to: string) => void): string[] => {
    const source = setting ? real(resolve(setting)) : undefined;
    if (!source) return [];
    if (shows(source)) return [source];
    const name = copies.get(source) ?? String(copies.size);
    if (!copies.has(source)) copy(source, join(folder, name));
    copies.set(source, name);
    return [join(TARGET, name)];
  };
  const settings = [
    ...FILES.map((name) => [name, inside(runner[name] ?? "", copyFile).join()]),
    ["SSL_CERT_DIR", (runner.SSL_CERT_DIR?.split(":") ?? []).flatMap((path) => inside(path, copyFolder)).join(":")],
  ];
  return {
    mounts: copies.size > 0 ? [{ source: folder, target: TARGET }] : [],
    env: Object.fromEntries(settings.filter(([, value]) => value)),
  };
}

/** Only the certificates: a PEM file may hold a private key beside them. */
function copyFile(from: string, to: string): void {
  let text = "";
  try {
    text = readFileSync(from, "latin1");
  } catch {
    // What the runner cannot read, it does not trust either.
  }
  writeOpenFile(to, `${(text.match(CERTIFICATE) ?? []).join("\n")}\n`);
}

function copyFolder(from: string, to: string): void {
  makeOpenFolder(to);
  for (const name of namesIn(from)) if (HASHED_NAME.test(name)) copyFile(join(from, name), join(to, name));
}
