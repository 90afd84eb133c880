import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { exec } from "@actions/exec";
import { messageOf } from "../task/fault.ts";
import { which } from "./paths.ts";

const KEPT_BYTES = 16_384;

/** Runs one of the machine's own utilities. Only the start of its output is kept: `rm` may complain of every file. */
export async function utility(program: string, args: string[]): Promise<{ ok: boolean; output: string }> {
  const chunks: Buffer[] = [];
  let size = 0;
  const keep = (chunk: Buffer): void => {
    if (size < KEPT_BYTES) chunks.push(chunk);
    size += chunk.length;
  };
  try {
    const options = { silent: true, ignoreReturnCode: true, listeners: { stdout: keep, stderr: keep } };
    // The library's own search prints to stdout for each folder on PATH that it cannot read.
    const found = isAbsolute(program) ? program : which(program, `/usr/bin:/bin:${process.env.PATH}`);
    if (!found) return { ok: false, output: `${program} is not installed` };
    const code = await exec(`"${found}"`, args, options);
    return { ok: code === 0, output: Buffer.concat(chunks).toString().trim() };
  } catch (error) {
    return { ok: false, output: messageOf(error) };
  }
}

export async function mustRun(program: string, args: string[]): Promise<void> {
  const { ok, output } = await utility(program, args);
  if (!ok) throw new Error(output.split("\n")[0] || `${program} failed`);
}

/** Makes a folder, and any above it, that every user can enter whatever the umask. */
export function makeOpenFolder(folder: string): void {
  const first = mkdirSync(folder, { recursive: true });
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length; made = dirname(made)) chmodSync(made, 0o755);
}

export function writeOpenFile(file: string, content: string | Buffer, mode = 0o644): void {
  makeOpenFolder(dirname(file));
  writeFileSync(file, content);
  chmodSync(file, mode);
}

/** Says what stopped it, or nothing when the folder is gone. These utilities follow no symlink and mind no depth. */
export async function deleteTree(folder: string): Promise<string | undefined> {
  if (!existsSync(folder)) return undefined;
  const remove = ["-rf", "--", folder];
  if ((await utility("rm", remove)).ok) return undefined;
  await utility("chmod", ["-R", "u+rwX", "--", folder]);
  const { ok, output } = await utility("rm", remove);
  return ok ? undefined : (output.split("\n")[0] ?? "");
}

export async function copyTree(source: string, destination: string): Promise<void> {
  await mustRun("cp", ["-a", "--reflink=auto", "-T", "--", source, destination]);
}
