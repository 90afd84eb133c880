import type { Check, Evidence, Finding, Rule, Verdict, Withheld } from "../task/evidence.ts";
import type { Reason } from "../task/task.ts";
import { plural } from "../task/words.ts";

/** When several things failed, the PR is parked for the first of these: the one a person must know of soonest. */
const PRECEDENCE: Reason[] = [
  "secret",
  "blocked",
  "budget",
  "stalled",
  "agent-failed",
  "unpublishable",
  "out-of-scope",
  "too-large",
  "no-change",
  "tests-weakened",
  "verify-failed",
  "criteria-failed",
  "could-not-check",
];

const RULE_OF: Record<Withheld["reason"], Rule> = {
  secret: "secrets",
  "out-of-scope": "scope",
  unpublishable: "scope",
  "too-large": "size",
};

/** The whole verdict, from the evidence alone. What an agent said can only add findings, never remove one. */
export function decide(evidence: Evidence): Verdict {
  const rank = ({ reason }: Finding): number => (reason ? PRECEDENCE.indexOf(reason) : PRECEDENCE.length);
  const findings = [attemptRule, withheldRule, sizeRule, verifyRule, acceptanceRule]
    .flatMap((rule) => rule(evidence))
    .sort((a, b) => rank(a) - rank(b));
  const reason = findings[0]?.reason;
  if (reason) return { outcome: "parked", reason, findings };
  return { outcome: findings.length > 0 ? "draft" : "ready", findings };
}

function attemptRule({ attempt, files }: Evidence): Finding[] {
  const ending = attempt?.ending;
  if (ending && ending.kind !== "done") return [{ rule: "attempt", reason: ending.kind, text: ending.detail }];
  if (files.length > 0 || attempt?.withheld.length) return [];
  return [
    {
      rule: "attempt",
      reason: "no-change",
      text: attempt ? "The agent finished without changing anything." : "The branch changes nothing.",
    },
  ];
}

function withheldRule({ attempt, secrets }: Evidence): Finding[] {
  const finding = ({ reason, path, line }: Withheld, text: string): Finding => ({
    rule: RULE_OF[reason],
    reason,
    path,
    line,
    text,
  });
  return [
    ...(attempt?.withheld ?? []).map((edit) => finding(edit, `Kept off the branch: ${edit.why}.`)),
    ...secrets.map((secret) => finding(secret, `Already pushed, so revoke it: ${secret.why}.`)),
  ];
}

function sizeRule({ attempt, size }: Evidence): Finding[] {
  if (!attempt || size.lines <= size.limit) return [];
  return [
    {
      rule: "size",
      reason: "too-large",
      text: `The change has ${plural(size.lines, "line")}, and budget.lines allows ${size.limit}.`,
    },
  ];
}

function verifyRule({ attempt, verify }: Evidence): Finding[] {
  const name = ({ command, item }: Check): string =>
    `\`${command.split("\n")[0]}\`${item === undefined ? "" : ` for \`${item}\``}`;
  const failures = verify
    .filter((check) => check.result !== "pass")
    .map((check): Finding => {
      const tally = check.runs > 1 ? `, passing ${check.passes} of ${check.runs} runs` : "";
      return check.result === "fail"
        ? { rule: "verify", reason: "verify-failed", text: `${name(check)} failed (${check.detail})${tally}.` }
        : { rule: "verify", reason: "could-not-check", text: `${name(check)} could not be run (${check.detail}).` };
    });
  const flagged = attempt?.flagged.length ?? 0;
  return flagged === 0
    ? failures
    : [...failures, { rule: "verify", text: `The agent flagged ${plural(flagged, "thing")} that it left undone.` }];
}

function acceptanceRule(_: Evidence): Finding[] {
  return [{ rule: "acceptance", text: "Nothing has checked that the change does what was asked." }];
}
