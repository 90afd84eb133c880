import { join } from "node:path";
import * as z from "zod";
import { Flag } from "../task/task.ts";
import { REPORT } from "./inside/protocol.ts";
import { type Parsed, readJson } from "./outputs.ts";

const MOST_REPORT_BYTES = 4_000_000;

const Report = z.object({
  status: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["done", "continue", "blocked"])),
  summary: z.string().nullish(),
  flagged: z.array(Flag).nullish(),
});
/** How an agent ends a turn. */
export type Report = z.infer<typeof Report>;

export function readReport(out: string): Promise<Parsed<Report>> {
  return readJson(join(out, REPORT), Report, MOST_REPORT_BYTES);
}
