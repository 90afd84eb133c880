import type { Case } from "../case.ts";
import type { Plain } from "../plain.ts";
import { pick } from "./replay.ts";

export type Kind = "only adds tests" | "skips a test" | "other";

const SKIP = /\.(skip|todo)\b|\b(skip|todo):|\bx(it|describe|test)\(/;
const TITLE = /\((["'`])(.+?)\1/;

export const isTest = (path: string) => /(^|\/)(tests?|spec)(\/|\.js$)|\.(test|spec|test-d|tst)\.\w+$/.test(path);

/** Sorts a fix by its diff and by a run of its own, without asking nightloop. */
export async function classify({ base, head }: Case, plain: Plain): Promise<Kind> {
  const lines = plain.diff(pick(base, isTest), pick(head, isTest), "--unified=0").split("\n");
  const removed = lines.filter((line) => /^-(?!-- (a\/|\/dev\/null))/.test(line));
  const running = new Set(removed.filter((line) => !SKIP.test(line)).flatMap((line) => TITLE.exec(line)?.[2] ?? []));
  const skips = lines.some(
    (line) => line.startsWith("+") && SKIP.test(line) && running.has(TITLE.exec(line)?.[2] ?? ""),
  );
  if (skips) return "skips a test";
  if (removed.length > 0) return "other";
  const onOldSource = await plain.verify({ ...pick(base, (path) => !isTest(path)), ...pick(head, isTest) });
  return onOldSource.ok ? "other" : "only adds tests";
}
