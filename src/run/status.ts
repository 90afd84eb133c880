import { Unanswered } from "../github/client.ts";
import { isStatus, STATUS_TITLE, saysTheSame, statusBody, unrecordedBody } from "../health/status.ts";
import type { Ledger } from "../task/ledger.ts";
import type { Snapshot } from "../task/snapshot.ts";
import { STATUS_LABEL } from "../task/task.ts";
import type { Loop } from "./loop.ts";
import type { Observation } from "./observe.ts";
import { outlookOf } from "./outlook.ts";
import { redacted } from "./settings.ts";

/** How long one run has to make the issue before another may, since lists of issues lag. */
const CLAIM_MS = 10 * 60_000;

/** The one status issue, as a run keeps it. */
export class StatusIssue {
  readonly #loop: Loop;
  #issue: { number: number; open: boolean; body: string } | undefined;
  #mayHaveMade = false;
  #isFirstClaim = false;

  constructor(loop: Loop) {
    this.#loop = loop;
  }

  saw({ status }: Snapshot): void {
    // An issue that a person gave the label is not ours to rewrite.
    if (status && isStatus(status.body)) this.#issue = status;
  }

  /** Workers agree through the ledger on which of them makes the issue. */
  claim(ledger: Ledger, now: number): Ledger {
    if (this.#issue || now - (ledger.statusClaim?.at ?? 0) < CLAIM_MS) return ledger;
    this.#isFirstClaim = ledger.statusClaim === undefined;
    return { ...ledger, statusClaim: { run: this.#loop.id, at: now } };
  }

  async show(seen: Observation | undefined, ledger: Ledger): Promise<void> {
    const { settings, id } = this.#loop;
    const now = Date.now();
    const outlook = seen && outlookOf(seen, ledger, now);
    const body = statusBody({ ledger, outlook, hasHeartbeat: settings.heartbeatUrl !== undefined, now });
    const { run, at = 0 } = ledger.statusClaim ?? {};
    // While our claim is young, no other run can make the issue. Only an earlier claimant can have made it already.
    const isOursToMake = (): boolean => run === id && Date.now() - at < CLAIM_MS / 2 && !this.#mayHaveMade;
    if (!(seen && this.#isFirstClaim && isOursToMake())) await this.#find();
    if (this.#issue) await this.#edit(body, ledger.faults.length > 0);
    else if (isOursToMake()) await this.#make(body);
  }

  /** With no ledger to draw on, the issue must still stop looking healthy. */
  async showUnrecorded(fault: string): Promise<void> {
    await this.#find();
    await this.#edit(unrecordedBody(fault), true);
  }

  async #find(): Promise<void> {
    if (!this.#issue) this.saw(await this.#loop.github.observe({}));
  }

  /** A person may close the issue to have it out of the way, until something breaks. */
  async #edit(body: string, isBroken: boolean): Promise<void> {
    const { github, settings } = this.#loop;
    const issue = this.#issue;
    if (!issue || saysTheSame(body, issue.body)) return;
    const state = isBroken && !issue.open ? "open" : undefined;
    await github.editIssue(issue.number, { body: await redacted(settings.secrets, body), state });
    this.#issue = { ...issue, open: issue.open || isBroken, body };
  }

  async #make(body: string): Promise<void> {
    const { github, settings, say } = this.#loop;
    const issue = { title: STATUS_TITLE, body: await redacted(settings.secrets, body), labels: [STATUS_LABEL] };
    try {
      this.#issue = { number: await github.openIssue(issue), open: true, body };
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      // It may exist and not be listed yet, so no other is made until this claim has run out.
      this.#mayHaveMade = true;
      say(`Warning: The status issue may not have been made. ${error.message}`);
    }
  }
}
