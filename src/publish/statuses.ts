import type { Status } from "../github/pulls.ts";
import { type Finding, isUnderWay } from "../task/evidence.ts";
import { proofOf } from "../task/proof.ts";
import type { Judged } from "../task/record.ts";
import { PARKED } from "./advice.ts";

/** The commit statuses of a verdict. Acceptance has none once the gate has failed. */
export function statusesOf({ judged: { verdict, evidence, logUrl } }: Judged): Status[] {
  const waiting = isUnderWay(evidence.acceptance)
    ? "The criteria are being checked"
    : "Nothing failed, but not everything is shown to hold";
  const status = (context: string, findings: Finding[], passed: string, isUnproved = false): Status => {
    const reason = findings.find((finding) => finding.reason)?.reason;
    if (reason) return { context, url: logUrl, state: "failure", description: `Parked: ${PARKED[reason].headline}` };
    if (findings.length > 0 || isUnproved) return { context, url: logUrl, state: "pending", description: waiting };
    return { context, url: logUrl, state: "success", description: passed };
  };
  const gate = status(
    "nightloop/gate",
    verdict.findings.filter(({ rule }) => rule !== "acceptance"),
    "Every rule of the gate passed",
    // A verdict that parks leaves the want of proof out of its findings.
    evidence.source !== undefined && !proofOf(evidence),
  );
  if (gate.state === "failure") return [gate];
  const acceptance = verdict.findings.filter(({ rule }) => rule === "acceptance");
  return [
    gate,
    status(
      "nightloop/acceptance",
      acceptance,
      evidence.acceptance ? "Every criterion's check passed" : "This goal is judged by the gate alone",
    ),
  ];
}
