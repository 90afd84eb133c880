import type { Step, Test } from "./outline/types.ts";
import type { Weakening } from "./types.ts";

const LONGEST = 70;

/** A short piece of code, on one line, in backticks that it cannot break out of. */
export function quote(code: string): string {
  const flat = code.slice(0, 2000).replace(/\s+/g, " ").replaceAll("`", "'").trim();
  return `\`${flat.length > LONGEST ? `${flat.slice(0, LONGEST - 1).trimEnd()}…` : flat || "…"}\``;
}

/** A step as its author wrote it. */
export function cite(step: Step): string {
  const body = step.blocks[0]?.[0];
  const isHeading = body && body.start > step.start && step.role !== "other";
  return quote(step.file.source.slice(step.start, isHeading ? body.start : step.end).replace(/[{;:]\s{0,200}$/, ""));
}

/** Two versions of a step, quoted from just before the place where they part. */
export function contrast(base: Step, head: Step): string[] {
  let shared = 0;
  while (shared < base.text.length && base.text[shared] === head.text[shared]) shared++;
  const isHidden = shared > LONGEST / 2 && shared < base.text.length;
  return [base, head].map((step) =>
    isHidden ? quote(`…${step.text.slice(shared - 25).replaceAll("¤", "{…}")}`) : cite(step),
  );
}

export function title(test: Test): string {
  return quote(test.step ? test.name.replace(/^"([^"]*)"$/, "$1") || "(untitled)" : test.file.path);
}

export function at(step: Step, kind: Weakening["kind"], text: string): Weakening {
  return { kind, path: step.file.path, line: step.line, text };
}

export function unawaited(step: Step): Weakening {
  return at(step, "muffled", `${cite(step)} is no longer awaited, so its failure can go unseen.`);
}
