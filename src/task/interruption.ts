/** The run was cut short. Nothing failed, and a later run resumes from the checkpoint. */
export class Interruption extends Error {
  /** When a provider's usage limit resets. */
  readonly until: number | undefined;

  /** It was the provider that would not go on. */
  readonly byProvider: boolean;

  constructor(why: string, provider?: { until?: number | undefined }) {
    super(why);
    this.until = provider?.until;
    this.byProvider = provider !== undefined;
  }
}

/** People no longer want the task. The run goes on to other work. */
export class Withdrawn extends Error {}
