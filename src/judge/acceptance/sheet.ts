import type { Acceptance, Criterion } from "../../task/evidence.ts";
import { CHECKS, SCREENSHOTS, type TaskRecord } from "../../task/record.ts";
import type { Script } from "../../workspace/probe.ts";

type Files = TaskRecord["files"];
export type OnProgress = (acceptance: Acceptance, files: Files) => void;

/** Acceptance as it stands, with its scripts and screenshots. Each change is passed on at once, to be saved. */
export class Sheet {
  acceptance: Acceptance;
  #files: Files;
  readonly #onProgress: OnProgress;
  readonly #startedAt: number;

  constructor(acceptance: Acceptance, files: Files, onProgress: OnProgress) {
    this.acceptance = acceptance;
    this.#files = files;
    this.#onProgress = onProgress;
    this.#startedAt = performance.now() - acceptance.seconds * 1000;
  }

  scriptOf({ script }: Criterion): Script | undefined {
    return script === undefined ? undefined : { name: script.slice(CHECKS.length), content: this.#files[script] ?? "" };
  }

  /** Scripts and screenshots that no criterion names any more are dropped. */
  update(changes: Partial<Acceptance>, added: Files = {}): void {
    this.acceptance = { ...this.acceptance, ...changes, seconds: (performance.now() - this.#startedAt) / 1000 };
    const named = new Set(
      this.acceptance.criteria.flatMap(({ script, head, base }) => [script, head?.screenshot, base?.screenshot]),
    );
    const isKept = (path: string): boolean =>
      named.has(path) || !(path.startsWith(CHECKS) || path.startsWith(SCREENSHOTS));
    this.#files = Object.fromEntries(Object.entries({ ...this.#files, ...added }).filter(([path]) => isKept(path)));
    this.#onProgress(this.acceptance, this.#files);
  }

  updateCriterion(at: number, changes: Partial<Criterion>, added?: Files): void {
    const criteria = this.acceptance.criteria.map((each, index) => (index === at ? { ...each, ...changes } : each));
    this.update({ criteria }, added);
  }
}
