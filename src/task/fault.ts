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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The one message a person sees for any error: cause, then remedy, and no stack trace. */
export function explain(error: unknown): string {
  if (error instanceof Fault) return `${error.message}\n${error.remedy}`;
  const message = messageOf(error);
  if (/ENOSPC|No space left on device/.test(message)) {
    return `The disk is full (${message}).\nFree some space on this machine, then run again.`;
  }
  return `nightloop stopped on an unexpected error: ${message}\nRun again; saved work resumes. If it recurs, report it with this log.`;
}
