import type { Check, Evidence, Finding, Probe, Rule, Verdict, Weakening, Withheld } from "../task/evidence.ts";
import { proofOf } from "../task/proof.ts";
import type { Reason } from "../task/task.ts";
import { clip, plural } from "../task/words.ts";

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
  const findings = [attemptRule, withheldRule, sizeRule, verifyRule, testsKeptRule, proofRule, acceptanceRule]
    .flatMap((rule) => rule(evidence))
    .sort((a, b) => rank(a) - rank(b));
  const reason = findings[0]?.reason;
  // Proof is beside the point once something has failed.
  if (reason)
    return {
      outcome: "parked",
      reason,
      findings: findings.filter((finding) => finding.reason || !["proof", "acceptance"].includes(finding.rule)),
    };
  return { outcome: findings.length > 0 ? "draft" : "ready", findings };
}

function attemptRule({ attempt, files }: Evidence): Finding[] {
  const ending = attempt?.ending;
  if (ending && ending.kind !== "done") return [{ rule: "attempt", reason: ending.kind, text: ending.detail }];
  if (attempt && attempt.flagged.length > attempt.flagsAllowed) {
    return [
      {
        rule: "attempt",
        reason: "blocked",
        text: "More items are flagged than pause.flagged allows, so the goal is paused.",
      },
    ];
  }
  if (attempt?.unrevised && files.length > 0)
    return [{ rule: "attempt", text: "The revision that was asked for changed nothing." }];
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

function verifyRule({ attempt, verify, skippedItems }: Evidence): Finding[] {
  const name = ({ command, item }: Check): string =>
    `\`${command.split("\n")[0]}\`${item === undefined ? "" : ` for \`${item}\``}`;
  const failures = verify
    .filter(({ head }) => head.result !== "pass")
    .map(({ head: check, failing }): Finding => {
      if (check.needsSecrets) {
        return {
          rule: "verify",
          text: `${name(check)} could not be run: setup failed on this change, which is not given setup-secrets. Check it yourself.`,
        };
      }
      const tally = check.runs > 1 ? `, passing ${check.passes} of ${check.runs} runs` : "";
      return check.result === "fail"
        ? {
            rule: "verify",
            reason: "verify-failed",
            ...failing,
            text: `${name(check)} failed (${check.detail})${tally}.`,
          }
        : { rule: "verify", reason: "could-not-check", text: `${name(check)} could not be run (${check.detail}).` };
    });
  const flagged = attempt?.flagged.length ?? skippedItems;
  return flagged === 0
    ? failures
    : [...failures, { rule: "verify", text: `The agent flagged ${plural(flagged, "thing")} that it left undone.` }];
}

const PARKING = new Set<Weakening["kind"]>(["skipped", "focused", "emptied", "stopped"]);

function testsKeptRule({ weakenings }: Evidence): Finding[] {
  return weakenings.map(({ kind, ...found }) => ({
    rule: "tests kept",
    ...(PARKING.has(kind) ? { reason: "tests-weakened" } : {}),
    ...found,
  }));
}

function proofRule(evidence: Evidence): Finding[] {
  const { source, verify, inlineTests, copy } = evidence;
  if (!source || proofOf(evidence) || verify.some(({ head }) => head.needsSecrets)) return [];
  if (copy) {
    const text = `This defines \`${copy.name}\` a second time, and the code in \`${copy.original}\` is unchanged, so the tests may exercise only the copy.`;
    return [{ rule: "proof", path: copy.path, line: copy.line, text }];
  }
  const without = verify.map(({ base, newTests }) => newTests ?? base);
  const why = without.some((check) => check.timedOut)
    ? "Without it verify timed out, which is not proof."
    : without.some((check) => check.result === "fail")
      ? "Without it verify failed only once, which is not proof."
      : inlineTests
        ? "Laying the new tests on the base is not applicable: they are inside a source file."
        : verify.some(({ newTests }) => newTests)
          ? "The new tests pass on the base too."
          : "No test was added or changed.";
  return [{ rule: "proof", ...source, text: `Nothing that fails without this change passes with it. ${why}` }];
}

function acceptanceRule({ acceptance }: Evidence): Finding[] {
  if (!acceptance) return [];
  const { stage, criteria, appFailure, browserTests } = acceptance;
  const hold = (text: string): Finding => ({ rule: "acceptance", text });
  if (criteria.length === 0) return [hold("The issue has no acceptance criteria, so nothing says when it is done.")];
  if (appFailure)
    return [
      {
        rule: "acceptance",
        reason: "criteria-failed",
        text: appFailure.output.includes("sandbox.reset failed")
          ? "sandbox.reset works on the base and fails with this change."
          : "The app starts on the base and does not start with this change.",
      },
    ];
  if (stage === "skipped") return [hold("The criteria could not be checked.")];
  if (stage !== "finished") return [hold("The criteria are still being checked.")];
  const judge = (name: string, probe: Probe): Finding[] => {
    if (probe.result === "pass") return [];
    const isUnknown = probe.result === "could-not-check" || probe.timedOut || probe.unstarted === "browser";
    return [
      {
        rule: "acceptance",
        reason: isUnknown ? "could-not-check" : "criteria-failed",
        text: `${name} ${isUnknown ? `could not be checked (${probe.detail})` : "failed"}.`,
      },
    ];
  };
  return [
    ...criteria.flatMap(({ text, head }, at) => {
      const name = `Criterion ${at + 1} (${clip(text, 120)})`;
      return head ? judge(name, head) : [hold(`${name} has no script, so it is for you to check.`)];
    }),
    ...(browserTests ? judge("The browser tests that the change added", browserTests) : []),
  ];
}
