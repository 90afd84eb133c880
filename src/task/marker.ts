import type * as z from "zod";
import { Task } from "./task.ts";

const LONGEST_MARKER = 5000;

const Marked = Task.pick({
  id: true,
  goal: true,
  issue: true,
  progress: true,
  spent: true,
  batch: true,
  flagged: true,
});
export type Marked = z.infer<typeof Marked>;

/** The first line of a PR's body, from which a lost ledger is rebuilt. */
export function markerOf(task: Marked): string {
  const { batch, flagged, progress, ...rest } = Marked.parse(task);
  const core = { ...rest, progress: progress.at === "attempting" ? { ...progress, asked: undefined } : progress };
  const whole = JSON.stringify({
    ...core,
    batch,
    flagged: batch && flagged?.map(({ item }) => ({ item, reason: "" })),
  });
  // Items are people's text, and a batch too long to fit is simply offered again if the ledger is ever lost.
  const json = whole.length <= LONGEST_MARKER ? whole : JSON.stringify(core);
  return `<!-- nightloop ${escaped(json)} -->`;
}

/** The same JSON, with nothing in it that could end the comment, mention someone or link anywhere. */
function escaped(json: string): string {
  return json.replace(/[<>@#]|-(?=-)|:(?=\/\/)|(?<=GH)-/gi, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
}

/** Only the very start of the body counts, where no text but ours can be. */
export function readMarker(body: string): Marked | undefined {
  try {
    return Marked.parse(JSON.parse(/^<!-- nightloop (\{.*?) -->/.exec(body)?.[1] ?? ""));
  } catch {
    return undefined;
  }
}

/** Starts each comment of ours. With a personal token, nothing else tells them from that person's own. */
export function commentMarker(id: string): string {
  return `<!-- nightloop comment ${id} -->`;
}

export function isOurs(body: string): boolean {
  return body.startsWith("<!-- nightloop comment ");
}
