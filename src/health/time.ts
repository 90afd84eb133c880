export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** To the minute, as people read it. */
export function timeOf(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}
