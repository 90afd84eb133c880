import { randomBytes } from "node:crypto";
import type { Contract, Goal } from "../contract/schema.ts";
import { borrowObjects, type Checkout, hasBranch, leaveBranch } from "../git/checkout.ts";
import { bodyOf } from "../publish/body.ts";
import { pageOf } from "../publish/page.ts";
import { BadInput, Fault, faultOf } from "../task/fault.ts";
import { Interruption } from "../task/interruption.ts";
import { code } from "../task/markdown.ts";
import { type Brief, WORK_PATCH } from "../task/record.ts";
import { BRANCH_PREFIX, branchOf, newTask, type Outcome, type Reason, type Sha, type Task } from "../task/task.ts";
import { clip } from "../task/words.ts";
import { listItems } from "../workspace/items.ts";
import { advance } from "./advance.ts";
import { briefOfBatch } from "./brief.ts";
import { type Host, withFootprint } from "./footprint.ts";
import type { Keeper } from "./keeper.ts";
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

/** One fresh task from the checkout's HEAD, by the same steps as a run's, with its progress kept in memory. */
export async function tryGoal(host: Host, { checkout, contract, name, goal, issue }: Trial): Promise<Tried> {
  const { env, leaseMs } = host.settings;
  const blocker = BRANCH_PREFIX.slice(0, -1);
  if (await hasBranch(checkout, blocker, env)) {
    throw new Fault(`A branch named ${blocker} exists, so git cannot make branches under ${BRANCH_PREFIX}.`, {
      remedy: `Rename it: git branch -m ${blocker} <new name>`,
    });
  }
  return withFootprint(host, async (footprint) => {
    await borrowObjects(footprint.repository, checkout);
    const workshop = new Workshop(footprint, checkout.gitDir);
    const id = `try-${name}-${randomBytes(3).toString("hex")}`;
    const log = workshop.beginLog(id);
    const title = issue?.title ?? clip(goal.task?.split("\n")[0] ?? name, 100);
    let hasWork = false;
    const keeper: Keeper & { task: Task } = {
      task: newTask({ id, goal: name, title: await workshop.scanner.redact(title) }, checkout.head, Date.now()),
      neighbours: [],
      flagsAllowed: goal.pause.flagged,
      reserve: async (dollars) => dollars,
      isWanted: async () => true,
      heads: async () => ({ defaultHead: checkout.head, branch: undefined }),
      show: async () => {},
      async save({ task, record, branch }): Promise<undefined> {
        if (branch) await leaveBranch(footprint.repository, checkout, branchOf(keeper.task), branch.to, env);
        hasWork ||= Boolean(record?.files[WORK_PATCH]?.length);
        keeper.task = { ...keeper.task, ...task };
      },
    };
    try {
      const workspace = await workshop.workspace(contract);
      const listed = await listItems(async () => workspace, checkout.head, name, goal);
      if (listed?.length === 0)
        throw new BadInput(`The goal ${name} has no items left, so there is nothing to try.`, {
          remedy: "If it should have, check items.from.",
        });
      const brief =
        issue ?? briefOfBatch({ title, batch: { work: "", items: [...new Set(listed)].slice(0, goal.batch) } }, goal);
      const record = await advance(
        { keeper, workspace, goal, log, logUrl: undefined, checkpointMs: leaseMs * 0.4 },
        { brief, files: {} },
      );
      const { verdict, evidence } = record.judged;
      const text = await workshop.scanner.redact(
        bodyOf(keeper.task, record, { local: true, log: `log: ${code(log.path)}`, linkTo: (path) => path }),
      );
      const textPath = log.attach("pull-request.md", text);
      const page = log.attach("evidence.html", pageOf(text));
      return {
        page,
        outcome: verdict.outcome,
        reason: verdict.reason ?? null,
        branch: branchOf(keeper.task),
        sha: evidence.head,
        log: log.path,
        text,
        textPath,
      };
    } catch (error) {
      const { message, remedy } =
        error instanceof Interruption
          ? { message: error.message, remedy: "Try again when you are ready." }
          : faultOf(error);
      const where = `The log${hasWork ? ` and the work so far (${WORK_PATCH}) are` : " is"} in ${host.logFolder(id)}`;
      throw new (error instanceof BadInput ? BadInput : Fault)(await workshop.scanner.redact(message), {
        remedy: `${remedy}\n${where}`,
      });
    } finally {
      await workshop.close();
    }
  });
}
