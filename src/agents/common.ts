import { stripVTControlCharacters } from "node:util";
import type { AgentEvent } from "./types.ts";

/** What the sandbox holds in place of a key. The proxy swaps it for the real one. */
export const DUMMY_KEY = "nightloop-holds-the-key";

const MAX_PROGRESS_CHARS = 240;

/** A default model must be on the proxy's price list, or it would be charged at the dearest price there. */
export type Pins = { model?: string | undefined; version?: string | undefined };
export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

export function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** Only one is given, since they often say the same or import each other. */
export function instructionFile(rootFiles: readonly string[], preferred: readonly string[]): string {
  return preferred.find((name) => rootFiles.includes(name)) ?? ".claude/CLAUDE.md";
}

/** Reads a stream of JSON lines. Any other line is shown as it is, since it may be why the CLI stopped. */
export function jsonLines(read: (event: Fields) => AgentEvent[]): (line: string) => AgentEvent[] {
  return (line) => {
    let event: unknown;
    try {
      event = JSON.parse(line);
    } catch {
      return progress(line);
    }
    return read(fieldsOf(event));
  };
}

/** One short line, safe for a terminal. */
export function progress(text: string): AgentEvent[] {
  const line = stripVTControlCharacters(text.trimStart().slice(0, MAX_PROGRESS_CHARS * 4))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  if (!line) return [];
  return [
    { kind: "progress", text: line.length > MAX_PROGRESS_CHARS ? `${line.slice(0, MAX_PROGRESS_CHARS)}…` : line },
  ];
}

export function said(text: string): AgentEvent[] {
  return text.trim() ? [...progress(text), { kind: "said", text }] : [];
}

/** The id goes back onto a command line, so it must not pass for an option or a path. */
export function session(id: unknown): AgentEvent[] {
  return typeof id === "string" && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id)
    ? [{ kind: "session", id }]
    : [];
}

export function failed(reason: string): AgentEvent[] {
  const error = reason.slice(0, 1000) || "no reason given";
  return [...progress(`failed: ${error}`), { kind: "finished", error }];
}
