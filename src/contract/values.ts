import * as z from "zod";

/** A problem's text is its cause and its remedy, on two lines. */
export function problem(cause: string, remedy: string): string {
  return `${cause}\n${remedy}`;
}

/** Zod's options for a value that is absent or of the wrong kind. */
export function expecting(what: string, example: string): { error: (issue: { input?: unknown }) => string } {
  return {
    error: ({ input }): string =>
      input === undefined || input === null || input === ""
        ? problem("is missing", `Give it ${what}, such as ${example}.`)
        : problem(`is ${JSON.stringify(input).slice(0, 60)}, not ${what}`, `Write it like ${example}.`),
  };
}

export function text(what: string, example: string): z.ZodType<string> {
  const error = expecting(what, example);
  return z.preprocess(
    (value) => (typeof value === "number" ? String(value) : value),
    z.string(error).trim().min(1, error),
  );
}

function unquote(value: unknown): unknown {
  return typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
}

export function count(least: number, most: number): z.ZodType<number> {
  const error = expecting(`a whole number from ${least} to ${most}`, "3");
  return z.preprocess(unquote, z.number(error).min(least, error).max(most, error).multipleOf(1, error));
}

export function amount(most: number): z.ZodType<number> {
  const error = expecting(`a number above 0, at most ${most}`, "10");
  return z.preprocess(unquote, z.number(error).positive(error).max(most, error));
}

export function oneOf<const T extends readonly [string, ...string[]]>(words: T): z.ZodType<T[number]> {
  const lower = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
  return z.preprocess(lower, z.enum(words, expecting(`one of ${words.join(", ")}`, words[0])));
}

/** One value stands for a list of one. */
export function listOf<T>(item: z.ZodType<T>, what: string, example: string, least = 1): z.ZodType<T[]> {
  const wrap = (value: unknown): unknown =>
    value === undefined || value === null || Array.isArray(value) ? value : [value];
  const list = z.array(item, expecting(what, example)).min(least, problem("is empty", `Write it like ${example}.`));
  return z.preprocess(wrap, list);
}

/** Lets `verify: npm test` stand for `verify: { run: npm test }`. */
export function shorthand<T>(key: string, schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === "string" ? { [key]: value } : value), schema);
}

const UNIT_MS = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function millis(duration: string): number {
  return Number.parseFloat(duration) * UNIT_MS[duration.slice(-1) as keyof typeof UNIT_MS];
}

export function duration(most: string): z.ZodType<string> {
  const error = expecting(`a duration above 0 with its unit (s, m, h or d), at most ${most}`, "10m");
  const fits = (value: string): boolean =>
    /^\d+(\.\d+)?[smhd]$/.test(value) && millis(value) > 0 && millis(value) <= millis(most);
  return z
    .string(error)
    .overwrite((value) => value.replaceAll(" ", "").toLowerCase())
    .refine(fits, error);
}

export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  example: string,
): z.ZodObject<Shape, z.core.$strict> {
  const wrongKind = expecting("a mapping", example).error;
  // The known keys travel in the message, so that the reader of the issue can suggest the nearest.
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : wrongKind(issue)),
  });
}

/** A rule across keys that is checked even when other keys are wrong, so every problem shows at once. */
export function rule(
  holds: (value: Record<string, unknown>) => boolean,
  cause: string,
  remedy: string,
): z.core.$ZodCheck<Record<string, unknown>> {
  return z.refine(holds, {
    error: problem(cause, remedy),
    when: ({ value }) => typeof value === "object" && value !== null && !Array.isArray(value),
  });
}
