/** The loop itself is broken. No task is to blame, so none is used up. */
export class Fault extends Error {
  readonly remedy: string;

  constructor(message: string, options: { remedy: string; cause?: unknown }) {
    super(message, { cause: options.cause });
    this.remedy = options.remedy;
  }
}

/** A fault in something a person typed: an argument, an input or the contract. */
export class BadInput extends Fault {}

/** `setup`, `verify` or the app does not work on a base. */
export class BrokenBase extends Fault {
  readonly base: string;

  constructor(base: string, message: string, options: { remedy: string }) {
    super(message, options);
    this.base = base;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Any error as a cause and a remedy. */
export function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  const message = messageOf(error);
  if (/ENOSPC|No space left on device/.test(message)) {
    return new Fault(`The disk is full (${message}).`, { remedy: "Free some space on this machine, then run again." });
  }
  const remedy = "Run again; saved work resumes. If it recurs, report it with this log.";
  return new Fault(`nightloop stopped on an unexpected error: ${message}`, { remedy });
}

/** The one message a person sees, with no stack trace. */
export function explain(error: unknown): string {
  const { message, remedy } = faultOf(error);
  return `${message}\n${remedy}`;
}
