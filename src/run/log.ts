import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { keyBodyHider } from "../secrets/private-keys.ts";
import type { Scanner } from "../secrets/scanner.ts";
import type { Log } from "../task/log.ts";
import { clip } from "../task/words.ts";

const MOST_FILE_CHARACTERS = 50_000_000;
const MOST_SHOWN_LINES = 20_000;
/** Past this much unscanned text, output is dropped: a sandbox can print faster than anything can read. */
const MOST_WAITING = 8_000_000;
const BATCH = 500_000;
const FLUSH_MS = 50;

type Entry = { text: string; shown: boolean };

/** The log of one task: every line goes through the scan, then to a file, and some of them to the screen too. */
export class TaskLog implements Log {
  readonly path: string;
  readonly #scanner: Scanner;
  readonly #show: (line: string) => void;
  readonly #hideKeys = keyBodyHider();
  #waiting: Entry[] = [];
  #waitingCharacters = 0;
  #written = 0;
  #shown = 0;
  #dropped = 0;
  #draining: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(folder: string, scanner: Scanner, show: (line: string) => void) {
    this.path = join(folder, "attempt.log");
    this.#scanner = scanner;
    this.#show = show;
    mkdirSync(folder, { recursive: true });
    appendFileSync(this.path, "");
  }

  say(text: string): void {
    for (const line of text.split("\n")) this.#add(line, true);
  }

  detail(text: string): void {
    this.#add(text, false);
  }

  /** Keeps a file beside the log. It must have passed the scan. */
  attach(name: string, content: Buffer | string): string {
    const path = join(dirname(this.path), name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#draining = this.#draining.then(() => this.#drain());
    return this.#draining;
  }

  #add(line: string, shown: boolean): void {
    // Our own few lines have no such prefix, and always get through.
    const isOurs = shown && !line.startsWith("  | ");
    if (!isOurs && (this.#waitingCharacters > MOST_WAITING || this.#written > MOST_FILE_CHARACTERS)) {
      // A key whose first line is dropped is still a key.
      this.#hideKeys(line);
      this.#dropped++;
      return;
    }
    if (this.#dropped > 0)
      this.#waiting.push({ text: `[${this.#dropped} lines were dropped here: too much output]`, shown: false });
    this.#dropped = 0;
    const text = this.#hideKeys(stripVTControlCharacters(line).replace(/[^\P{Cc}\t]/gu, " "));
    this.#waiting.push({ text, shown: shown && (isOurs || this.#shown++ < MOST_SHOWN_LINES) });
    this.#waitingCharacters += text.length + 64;
    this.#timer ??= setTimeout(() => void this.flush(), FLUSH_MS);
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      let size = 0;
      const end = this.#waiting.findIndex(({ text }) => {
        size += text.length + 64;
        return size > BATCH;
      });
      const batch = this.#waiting.splice(0, end < 0 ? this.#waiting.length : end + 1);
      this.#waitingCharacters = this.#waiting.length === 0 ? 0 : this.#waitingCharacters - size;
      // Each line carries its own flag, since a redaction can join lines.
      const scanned = await this.#scanner.redact(
        batch.map(({ text, shown }) => `${shown ? "+" : "-"} ${text}`).join("\n"),
      );
      const lines = scanned.split("\n");
      for (const line of lines) if (line.startsWith("+")) this.#show(clip(line.slice(2), 2000));
      this.#written += scanned.length;
      try {
        appendFileSync(this.path, lines.map((line) => `${line.slice(2)}\n`).join(""));
      } catch {
        // A full disk shows itself where it matters. It must not also stop the checkpoint from being pushed.
      }
    }
  }
}
