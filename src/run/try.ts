import { randomBytes } from "node:crypto";
import type { Contract, Goal } from "../contract/schema.ts";
import { borrowObjects, type Checkout, hasBranch } from "../git/checkout.ts";
import { bodyOf } from "../publish/body.ts";
import { pageOf } from "../publish/page.ts";
import type { Scanner } from "../secrets/scanner.ts";
import { BadInput, Fault, faultOf } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { code } from "../task/markdown.ts";
import { type Brief, type Judged, WORK_PATCH } from "../task/record.ts";
import {
  BRANCH_FOLDER,
  branchFault,
  branchOf,
  newTask,
  type Outcome,
  type Reason,
  type Sha,
  type Task,
} from "../task/task.ts";
import { clip } from "../task/words.ts";
import { listItems } from "../workspace/items.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { advance } from "./advance.ts";
import { briefOfBatch } from "./brief.ts";
import { type Host, withFootprint } from "./footprint.ts";
import { keeperInClone, type LocalKeeper } from "./in-clone.ts";
import type { TaskLog } from "./log.ts";
import { Workshop } from "./workshop.ts";

export type Tried = {
  outcome: Outcome;
  reason: Reason | null;
  branch: string;
  sha: Sha;
  log: string;
  text: string;
  textPath: string;
  page: string;
};

export type Trial = {
  checkout: Checkout;
  contract: Contract;
  name: string;
  goal: Goal;
  /** Absent for a `task` goal. */
  issue: Brief | undefined;
};

/** One fresh task from the checkout's HEAD, by the same steps as a run's. */
export async function tryGoal(host: Host, trial: Trial): Promise<Tried> {
  const { checkout, contract, name, goal, issue } = trial;
  if (await hasBranch(checkout, BRANCH_FOLDER, host.settings.env)) throw branchFault();
  return withFootprint(host, async (footprint) => {
    await borrowObjects(footprint.repository, checkout);
    const workshop = new Workshop(footprint, checkout.gitDir);
    const { scanner } = workshop;
    const id = `try-${name}-${randomBytes(3).toString("hex")}`;
    const log = workshop.beginLog(id);
    const title = issue?.title ?? clip(goal.task?.split("\n")[0] ?? name, 100);
    let keeper: LocalKeeper | undefined;
    try {
      const [workspace, clean] = await Promise.all([workshop.workspace(contract), scanner.redact(title)]);
      const task = newTask({ id, goal: name, title: clean }, checkout.head, Date.now());
      keeper = keeperInClone(footprint, checkout, goal, task);
      const brief = issue ?? (await firstBatch(workspace, trial, title));
      const job = { keeper, workspace, goal, log, logUrl: undefined, checkpointMs: host.settings.leaseMs * 0.4 };
      const record = await advance(job, { brief, files: {} });
      return await writeUp(keeper.task, record, log, scanner);
    } catch (error) {
      const { message, remedy } =
        error instanceof Interruption
          ? { message: error.message, remedy: "Try again when you are ready." }
          : faultOf(error);
      const kept = keeper?.hasWork ? `The log and the work so far (${WORK_PATCH}) are` : "The log is";
      throw new (error instanceof BadInput ? BadInput : Fault)(await scanner.redact(message), {
        remedy: `${remedy}\n${kept} in ${host.logFolder(id)}`,
      });
    } finally {
      await workshop.close();
    }
  });
}

async function firstBatch(workspace: Workspace, { checkout, name, goal }: Trial, title: string): Promise<Brief> {
  const listed = await listItems(async () => workspace, checkout.head, name, goal);
  if (listed?.length === 0)
    throw new BadInput(`The goal ${name} has no items left, so there is nothing to try.`, {
      remedy: "If it should have, check items.from.",
    });
  return briefOfBatch({ title, batch: { work: "", items: [...new Set(listed)].slice(0, goal.batch) } }, goal);
}

/** Leaves the pull request's text beside the log, as Markdown and as a page. */
async function writeUp(task: Task, record: Judged, log: TaskLog, scanner: Scanner): Promise<Tried> {
  const { verdict, evidence } = record.judged;
  const text = await scanner.redact(
    bodyOf(task, record, { local: true, log: `log: ${code(log.path)}`, linkTo: (path) => path }),
  );
  return {
    outcome: verdict.outcome,
    reason: verdict.reason ?? null,
    branch: branchOf(task),
    sha: evidence.head,
    log: log.path,
    text,
    textPath: log.attach("pull-request.md", text),
    page: log.attach("evidence.html", pageOf(text)),
  };
}
