import { join } from "node:path";
import type { Host } from "../run/footprint.ts";
import { readSettings } from "../run/settings.ts";

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function localHost(say: Host["say"]): Host {
  const settings = readSettings(process.env);
  return { settings, say, logFolder: (task) => join(settings.cache, "logs", task) };
}
