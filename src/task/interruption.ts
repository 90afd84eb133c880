/** The run was cut short. Nothing failed, and a later run resumes from the checkpoint. */
export class Interruption extends Error {
  /** When a provider's usage limit resets. */
  readonly until: number | undefined;

  constructor(why: string, until?: number) {
    super(why);
    this.until = until;
  }
}
