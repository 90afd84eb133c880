import type * as z from "zod";
import { Task } from "./task.ts";

const Marked = Task.pick({ id: true, goal: true, issue: true, progress: true, spent: true });
export type Marked = z.infer<typeof Marked>;

/** The first line of a PR's body, from which a lost ledger is rebuilt. */
export function markerOf(task: Marked): string {
  return `<!-- nightloop ${JSON.stringify(Marked.parse(task)).replaceAll("--", "-\\u002d")} -->`;
}

/** Only the very start of the body counts, where no text but ours can be. */
export function readMarker(body: string): Marked | undefined {
  try {
    return Marked.parse(JSON.parse(/^<!-- nightloop (.*?) -->/.exec(body)?.[1] ?? ""));
  } catch {
    return undefined;
  }
}
