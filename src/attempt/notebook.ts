import { patchBetween } from "../git/trees.ts";
import { redactAll } from "../secrets/scanner.ts";
import { type Account, CONVERSATION_FILE, type TaskRecord, WORK_PATCH } from "../task/record.ts";
import { NOTHING_SPENT, plus, type Sha, type Spent } from "../task/task.ts";
import type { Captured } from "../workspace/capture.ts";
import type { AttemptOrder } from "./order.ts";

/** An attempt as it stands between one checkpoint and the next. */
export class Notebook {
  account: Account;
  /** Against this attempt's budget, which a person's request makes fresh. */
  spent: Spent;
  #files: TaskRecord["files"];
  readonly #spentBefore: Spent;
  readonly #order: AttemptOrder;
  readonly #parent: Sha;

  constructor(order: AttemptOrder, parent: Sha, account: Account) {
    this.#order = order;
    this.#parent = parent;
    this.#files = order.record.files;
    this.#spentBefore = order.progress.asked?.spentBefore ?? NOTHING_SPENT;
    this.account = account;
    this.spent = plus(order.spent, this.#spentBefore, -1);
  }

  get hasWork(): boolean {
    return Boolean(this.#files[WORK_PATCH]?.length);
  }

  note(changes: Partial<Account>): void {
    this.account = { ...this.account, ...changes };
  }

  async keep(captured: Captured): Promise<void> {
    if (captured.kind === "failed") return;
    const { repository, scanner } = this.#order.workspace.site;
    const files: Record<string, Buffer> = {
      ...this.#files,
      [WORK_PATCH]: await patchBetween(repository, this.#parent, captured.work),
    };
    if (captured.conversation)
      files[CONVERSATION_FILE] = Buffer.from(JSON.stringify(await redactAll(scanner, captured.conversation)));
    this.#files = files;
    this.note({ withheld: captured.withheld });
  }

  /** `running` is what a turn that has not ended has spent so far. */
  save(running: Partial<Spent> = {}): Promise<void> {
    const record = { ...this.#order.record, account: this.account, files: this.#files };
    return this.#order.save(record, plus(this.#spentBefore, plus(this.spent, running)));
  }
}
