import type { Goal } from "../contract/schema.ts";
import type { Refusal } from "../git/remote.ts";
import { redactAll } from "../secrets/scanner.ts";
import { CONVERSATION_FILE, type TaskRecord } from "../task/record.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Keeper, Saving } from "./keeper.ts";
import type { TaskLog } from "./log.ts";
import { pushFault } from "./push-fault.ts";

export type Job = {
  keeper: Keeper;
  workspace: Workspace;
  goal: Goal;
  log: TaskLog;
  logUrl: string | undefined;
  checkpointMs: number;
};

/** A job, with the task's record as it was last saved. */
export class Desk {
  readonly job: Job;
  record: TaskRecord;
  readonly #attached = new Map<string, Buffer>();

  constructor(job: Job, record: TaskRecord) {
    this.job = job;
    this.record = record;
  }

  /** Saves, unless the remote refuses. */
  async offer(saving: Saving & { record: TaskRecord }): Promise<Refusal | undefined> {
    const { keeper, workspace, log } = this.job;
    const { files, ...notes } = saving.record;
    const [clean, task] = await redactAll(workspace.site.scanner, [notes, saving.task] as const);
    // Beside the log too, so that the work outlives even a remote that takes nothing.
    for (const [name, content] of Object.entries(files)) {
      if (content.length > 0 && name !== CONVERSATION_FILE && this.#attached.get(name) !== content)
        log.attach(name, content);
      this.#attached.set(name, content);
    }
    const record = { ...clean, files };
    const refusal = await keeper.save({ ...saving, task: { ...saving.task, ...task }, record });
    if (!refusal) this.record = record;
    return refusal;
  }

  async save(saving: Saving & { record: TaskRecord }): Promise<void> {
    const refusal = await this.offer(saving);
    if (refusal) throw pushFault(refusal, "the task's checkpoint");
  }
}
