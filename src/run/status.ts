import { type Outlook, STATUS_TITLE, saysTheSame, statusBody } from "../health/status.ts";
import { standingFlags, tasksOf } from "../plan/batches.ts";
import { obey } from "../plan/commands.ts";
import { spentOn } from "../plan/limits.ts";
import { plan } from "../plan/plan.ts";
import type { Request } from "../plan/requests.ts";
import { type Ledger, notesOn } from "../task/ledger.ts";
import { commentMarker } from "../task/marker.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { STATUS_LABEL } from "../task/task.ts";
import { dollars, plural } from "../task/words.ts";
import { stepLine } from "./account.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { pushFault } from "./push-fault.ts";

/** How long one run has to make the issue before another may, since lists of issues lag. */
const CLAIM_MS = 10 * 60_000;

function progressOf({ contract }: Observation, ledger: Ledger, name: string): string {
  const goal = contract.goals[name];
  const merged = ledger.tasks.filter((task) => task.goal === name && task.closed?.merged).length;
  const flags = goal ? standingFlags(ledger, name, goal) : [];
  const { left } = notesOn(ledger, name);
  const done = tasksOf(ledger, name).flatMap((task) =>
    (task.closed?.merged ? (task.batch?.items ?? []) : []).filter(
      (item) => !task.flagged?.some((flag) => flag.item === item),
    ),
  );
  const items =
    goal?.items === undefined || left === undefined ? "" : ` ${plural(done.length, "item")} done, ${left} not started.`;
  const flagged =
    flags.length === 0 ? "" : ` Flagged: ${flags.map(({ item, reason }) => `${item} (${reason})`).join("; ")}`;
  return `${merged} merged, ${dollars(spentOn(ledger, name))} spent.${items}${flagged}`;
}

function outlookOf(seen: Observation, ledger: Ledger, now: number): Outlook {
  const { goals, steps, skipped } = plan(seen.contract, seen.snapshot, ledger, now);
  const waiting = skipped
    .filter(({ kind }) => kind === "waiting")
    .map(({ issue, title }) => `When it may: #${issue} ${title}`);
  return {
    goals: goals.map(({ name, state, why }) => ({ name, state, why, progress: progressOf(seen, ledger, name) })),
    next: [...steps.map(stepLine), ...waiting],
    skipped,
    dailyDollars: seen.contract.budget["daily-dollars"],
  };
}

/** The one status issue, as a run keeps it. */
export class StatusIssue {
  readonly #loop: Loop;
  #tried = false;
  #issue: { number: number; body: string } | undefined;

  constructor(loop: Loop) {
    this.#loop = loop;
  }

  saw({ status }: Snapshot): void {
    this.#issue = status ?? this.#issue;
  }

  get exists(): boolean {
    return this.#issue !== undefined;
  }

  /** Workers agree through the ledger on which of them makes the issue. */
  claim(ledger: Ledger, now: number): Ledger {
    return this.exists || now - (ledger.statusClaim?.at ?? 0) < CLAIM_MS
      ? ledger
      : { ...ledger, statusClaim: { run: this.#loop.id, at: now } };
  }

  async show(seen: Observation | undefined, ledger: Ledger): Promise<void> {
    const { github, settings, id } = this.#loop;
    const now = Date.now();
    const body = statusBody({
      ledger,
      outlook: seen && outlookOf(seen, ledger, now),
      hasHeartbeat: settings.heartbeatUrl !== undefined,
      now,
    });
    if (this.#issue ? saysTheSame(body, this.#issue.body) : ledger.statusClaim?.run !== id) return;
    const { openScanner } = await import("../secrets/scanner.ts");
    const clean = await openScanner(() => settings.secrets).redact(body);
    if (this.#issue) await github.editIssue(this.#issue.number, { body: clean });
    // A request that failed may have made the issue, so it is looked for before another is made.
    else if (this.#tried) this.saw(await github.observe({}));
    if (!this.#issue) {
      this.#tried = true;
      this.#issue = {
        number: await github.openIssue({ title: STATUS_TITLE, body: clean, labels: [STATUS_LABEL] }),
        body,
      };
    } else this.#issue = { ...this.#issue, body };
  }
}

/** Carries out a command from the status issue, if no other run has, and says so there. */
export async function obeyCommand(
  { store, github }: Loop,
  seen: Observation,
  command: Request,
): Promise<"done" | "lost"> {
  let reply = "";
  const swap = await store.swap((stored) => {
    if (stored.heard.includes(command.id)) return undefined;
    const obeyed = obey(command, seen.contract, seen.catchUp(stored), Date.now());
    reply = obeyed.reply;
    return obeyed.ledger;
  });
  if (swap.kind === "refused") throw pushFault(swap.refusal, "the ledger");
  if (swap.kind === "declined" || !seen.snapshot.status) return "lost";
  await github.comment(seen.snapshot.status.number, `${commentMarker(command.id)}\n${reply}`);
  return "done";
}
