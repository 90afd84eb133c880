/** Something GitHub itself would refuse. */
export class Refusal extends Error {
  readonly status: number;
  readonly errors: object[] | undefined;

  constructor(status: number, message: string, errors?: object[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

/** Something GitHub may well do but the stand-in cannot. It must never pass for an answer. */
export class Unimplemented extends Error {
  constructor(what: string) {
    super(`The stand-in GitHub does not implement ${what}`);
  }
}

export function invalid(resource: string, detail: { field?: string; code?: string; message?: string }) {
  return new Refusal(422, "Validation Failed", [{ resource, code: "custom", ...detail }]);
}

export function found<T>(value: T | undefined, message = "Not Found"): T {
  if (value === undefined) throw new Refusal(404, message);
  return value;
}

export function checkLength(resource: string, field: string, text: string | null | undefined, maximum: number) {
  if (!text || text.length <= maximum || [...text].length <= maximum) return;
  throw invalid(resource, { field, message: `${field} is too long (maximum is ${maximum} characters)` });
}

export function checkPresent(resource: string, field: string, text: unknown) {
  if (typeof text !== "string" || !text.trim()) throw invalid(resource, { field, code: "missing_field" });
}

export function checkNoEmoji(resource: string, field: string, text: string | null | undefined) {
  if (/[\u{10000}-\u{10ffff}]/u.test(text ?? "")) {
    throw invalid(resource, { field, message: `${field} doesn't accept 4-byte Unicode` });
  }
}
