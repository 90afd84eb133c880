export type Window = { hours: string; days: string[]; timezone: string };

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const FULL_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/** Minutes since midnight at which `22:00-06:30` opens and closes. */
export function readHours(hours: string): [number, number] | undefined {
  const match = /^(\d\d?):([0-5]\d)\s*[-–]\s*(\d\d?):([0-5]\d)$/.exec(hours);
  if (!match) return undefined;
  const opens = Number(match[1]) * 60 + Number(match[2]);
  const closes = Number(match[3]) * 60 + Number(match[4]);
  return opens < 1440 && closes <= 1440 && opens !== closes ? [opens, closes] : undefined;
}

/** The days of `mon-fri` or `sat, sun`, counted from Monday. */
export function readDays(days: string): number[] | undefined {
  const found: number[] = [];
  for (const range of days.toLowerCase().split(",")) {
    const ends = range.split(/[-–]/).map((name) => name.trim());
    const indexes = ends.map((name) => FULL_DAYS.findIndex((day) => name.length >= 3 && day.startsWith(name)));
    const [first = -1, last = first] = indexes;
    if (indexes.length > 2 || first < 0 || last < 0) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) found.push((first + step) % 7);
  }
  return found;
}

export function isTimezone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** A window that crosses midnight belongs to the day on which it opens. */
export function isOpen(window: Window, now: number): boolean {
  const parts = new Intl.DateTimeFormat("en-GB", {
    timeZone: window.timezone,
    weekday: "short",
    hour: "numeric",
    minute: "numeric",
    hourCycle: "h23",
  }).formatToParts(now);
  const part = (type: string): string => parts.find((each) => each.type === type)?.value ?? "";
  const minute = Number(part("hour")) * 60 + Number(part("minute"));
  const today = DAYS.indexOf(part("weekday").toLowerCase());
  const days = readDays(window.days.join(",")) ?? [];
  const [opens, closes] = readHours(window.hours) ?? [0, 0];
  if (opens < closes) return days.includes(today) && minute >= opens && minute < closes;
  return minute >= opens ? days.includes(today) : minute < closes && days.includes((today + 6) % 7);
}
