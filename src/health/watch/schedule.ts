import { Cron } from "croner";

export type Schedule = { cron: string; timezone: string };

/** The first time after `after` at which any of them fires. It throws on a cron or a zone that it cannot read. */
export function nextSlot(schedules: readonly Schedule[], after: number): number | undefined {
  const slots = schedules.flatMap((schedule) => cronOf(schedule).nextRun(new Date(after))?.getTime() ?? []);
  return slots.length > 0 ? Math.min(...slots) : undefined;
}

function cronOf({ cron, timezone }: Schedule): Cron {
  const fields = cron.trim().split(/\s+/);
  if (fields.length !== 5) throw new Error("a cron has five fields");
  // In POSIX, either day field may match when both are restricted. Crons disagree on whether a stepped star restricts,
  // and GitHub does not say, so only the days on which both readings fire are counted on.
  const domAndDow = [fields[2], fields[4]].some((field) => field?.startsWith("*"));
  // GitHub accepts `20/15` for "every 15 from 20".
  return new Cron(fields.join(" "), { timezone, domAndDow, sloppyRanges: true });
}
