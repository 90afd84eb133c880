import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { machineEnv, makeProject, writeFiles } from "../rig/product.ts";
import { contractText, FIX, SAMPLE } from "../rig/sample.ts";

export type Size = { name: string; tracked: number; installed: number };
const BYTES_PER_INSTALLED_FILE = 10_000;

function filler(count: number, folder: string, bytes: number) {
  const entries = Array.from({ length: count }, (_, n) => {
    const line = `export const value${n} = ${n};\n`;
    return [`${folder}/${n % 40}/${(n % 1000) >> 1}/file${n}.js`, line + "/".repeat(Math.max(0, bytes - line.length))];
  });
  return Object.fromEntries(entries);
}

export const VERIFY = "node --test test/cart.test.js";

/** The sample library, padded to a size, with one dependency that `npm ci` has installed. */
export function sizedProject(folder: string, { tracked, installed }: Size) {
  const npm = (cwd: string, ...args: string[]) =>
    execFileSync("npm", [...args, "--silent"], { cwd, env: machineEnv() });
  const root = join(folder, "project");
  const dependency = join(folder, "package");
  writeFiles(dependency, {
    "package.json": '{ "name": "bulk", "version": "1.0.0" }',
    ...filler(installed - 1, "lib", BYTES_PER_INSTALLED_FILE),
  });
  writeFiles(root, {
    "package.json": JSON.stringify({ ...JSON.parse(SAMPLE["package.json"]), dependencies: { bulk: "file:bulk.tgz" } }),
  });
  execFileSync("tar", ["czf", join(root, "bulk.tgz"), "package"], { cwd: folder });
  rmSync(dependency, { recursive: true });
  npm(root, "install");

  const contract = contractText({
    agent: { command: FIX },
    setup: "npm ci",
    sandbox: { engine: "docker" },
    goal: { issues: undefined, task: "Count quantities.", verify: VERIFY },
  });
  const { "package.json": _, ...sample } = SAMPLE;
  return makeProject(folder, {
    ...sample,
    ".gitignore": "node_modules\n.sandcastle\n",
    ".github/nightloop.yml": contract,
    ...filler(tracked - 8, "lib", 600),
  });
}
