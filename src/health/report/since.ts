import * as z from "zod";
import { millis } from "../../contract/values.ts";
import { BadInput } from "../../task/fault.ts";

const Moment = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

/** The start of a period that ends now. A bare date is its midnight in UTC, as the ledger's days are. */
export function readSince(text: string, now: number): number {
  const bad = (why: string): BadInput =>
    new BadInput(`--since ${JSON.stringify(text)} ${why}.`, {
      remedy: "Give a past date such as 2026-03-01, or a duration such as 7d or 12h.",
    });
  const value = text.trim();
  const isDuration = /^\d+(\.\d+)?[smhd]$/i.test(value);
  if (!isDuration && !Moment.safeParse(value).success) throw bad("is neither a date nor a duration");
  const since = isDuration ? now - millis(value.toLowerCase()) : Date.parse(value);
  if (since >= now) throw bad("is not in the past");
  return Math.max(0, since);
}
