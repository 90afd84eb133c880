import type { Sha } from "./task.ts";

/** With commas between the thousands. Not toLocaleString, which takes 20 ms to load. */
export function grouped(count: number): string {
  return String(count).replace(/(?<=^\d+)(?=(\d{3})+(?!\d))/g, ",");
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : many}`;
}

export function short(sha: Sha): string {
  return sha.slice(0, 7);
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

export function elapsed(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** Cuts between characters, never inside one. */
export function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The last whole lines that fit. */
export function tail(text: string, most: number): string {
  if (text.length <= most) return text;
  const end = text.slice(-most);
  return `…\n${end.slice(end.trimEnd().indexOf("\n") + 1).replace(/^[\udc00-\udfff]/, "")}`;
}
