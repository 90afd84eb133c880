import type { Contract } from "../contract/schema.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Sandbox } from "../sandbox/types.ts";
import { openScanner, type Scanner } from "../secrets/scanner.ts";
import type { Log } from "../task/log.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Footprint } from "./footprint.ts";
import { TaskLog } from "./log.ts";
import { abandonedScratch } from "./scratch.ts";

/** The costly things that only a run with work needs. They last from task to task while the contract stays the same. */
export class Workshop {
  readonly scanner: Scanner;
  readonly #footprint: Footprint;
  readonly #project: string;
  #log: TaskLog | undefined;
  #open: { key: string; sandbox: Sandbox; workspace: Workspace; swept: Promise<unknown> } | undefined;

  constructor(footprint: Footprint, project: string) {
    this.#footprint = footprint;
    this.#project = project;
    this.scanner = openScanner(() => footprint.settings.secrets);
  }

  beginLog(task: string): TaskLog {
    void this.#log?.flush();
    this.#log = new TaskLog(this.#footprint.logFolder(task), this.scanner, this.#footprint.say);
    return this.#log;
  }

  /** For the next task. */
  async workspace(contract: Contract): Promise<Workspace> {
    const key = JSON.stringify(contract);
    if (this.#open?.key === key) {
      await this.#open.workspace.tidy();
      return this.#open.workspace;
    }
    await this.close();
    const { settings, scratch, repository, signal } = this.#footprint;
    const { env, cache, model, setupSecrets } = settings;
    const log: Log = { say: (text) => this.#log?.say(text), detail: (text) => this.#log?.detail(text) };
    const { engine, image } = contract.sandbox;
    const sandbox = await openSandbox({
      engine,
      image,
      scratch,
      env,
      hide: [cache],
      warn: (text) => log.say(`Warning: ${text}`),
    });
    const workspace = new Workspace({
      contract,
      repository,
      sandbox,
      scanner: this.scanner,
      log,
      model,
      setupSecrets,
      env,
      project: this.#project,
      cache,
      scratch,
      signal,
    });
    const swept = abandonedScratch(cache).then((folders) =>
      Promise.all(folders.map((folder) => sandbox.remove(folder))),
    );
    this.#open = { key, sandbox, workspace, swept };
    return workspace;
  }

  async close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.swept;
    await open?.workspace.tidy();
    await open?.sandbox.close();
    await this.#log?.flush();
  }
}
