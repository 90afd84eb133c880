import { chmodSync, closeSync, lstatSync, openSync, readdirSync, readSync, writeSync } from "node:fs";
import { HOME, REPO } from "../../sandbox/types.ts";
import { spellings } from "../../task/spellings.ts";

const CHUNK = 1 << 22;

/** Overwrites each secret wherever `setup` left it, as installers do in their settings, logs and caches. */
export function scrub(secrets: readonly string[]): void {
  const needles = secrets.flatMap(spellings).map((text) => Buffer.from(text));
  const overlap = Math.max(0, ...needles.map((needle) => needle.length));
  const buffer = Buffer.alloc(CHUNK + overlap);

  function scrubFile(path: Buffer, mode: number, size: number): void {
    const found: [at: number, length: number][] = [];
    if (!(mode & 0o400)) chmodSync(path, mode | 0o400);
    const reading = openSync(path, "r");
    for (let offset = 0; offset < size; offset += CHUNK) {
      const chunk = buffer.subarray(0, readSync(reading, buffer, 0, buffer.length, offset));
      for (const needle of needles)
        for (let at = chunk.indexOf(needle); at >= 0; at = chunk.indexOf(needle, at + 1))
          found.push([offset + at, needle.length]);
    }
    closeSync(reading);
    if (found.length === 0) return;
    chmodSync(path, mode | 0o600);
    const writing = openSync(path, "r+");
    for (const [at, length] of found) writeSync(writing, "x".repeat(length), at);
    closeSync(writing);
    chmodSync(path, mode);
  }

  function walk(path: Buffer): void {
    const stats = lstatSync(path);
    if (stats.isFile()) scrubFile(path, stats.mode, stats.size);
    if (!stats.isDirectory()) return;
    if ((stats.mode & 0o500) !== 0o500) chmodSync(path, stats.mode | 0o500);
    for (const name of readdirSync(path, "buffer")) walk(Buffer.concat([path, Buffer.from("/"), name]));
  }

  for (const root of [REPO, HOME]) walk(Buffer.from(root));
}
