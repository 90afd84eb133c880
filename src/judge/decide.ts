import type { Comparison, Evidence, Finding, Probe, Rule, Verdict, Weakening, Withheld } from "../task/evidence.ts";
import { proofOf } from "../task/proof.ts";
import type { Reason } from "../task/task.ts";
import { clip, plural } from "../task/words.ts";
import { largestOf } from "./size.ts";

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

const PARKING = new Set<Weakening["kind"]>(["skipped", "focused", "emptied", "stopped"]);

type Where = Pick<Finding, "path" | "line">;

/** The whole verdict, from the evidence alone. What an agent said can only add findings, never remove one. */
export function decide(evidence: Evidence): Verdict {
  const rank = ({ reason }: Finding): number => (reason ? PRECEDENCE.indexOf(reason) : PRECEDENCE.length);
  const findings = [attemptRule, withheldRule, sizeRule, verifyRule, testsKeptRule, proofRule, acceptanceRule]
    .flatMap((rule) => rule(evidence))
    .sort((a, b) => rank(a) - rank(b));
  const reason = findings[0]?.reason;
  if (!reason) return { outcome: findings.length > 0 ? "draft" : "ready", findings };
  // Doubts about proof and criteria are beside the point once something has failed.
  const isMoot = (finding: Finding): boolean => !finding.reason && ["proof", "acceptance"].includes(finding.rule);
  return { outcome: "parked", reason, findings: findings.filter((finding) => !isMoot(finding)) };
}

function park(rule: Rule, reason: Reason, text: string, where?: Where): Finding {
  return { rule, reason, ...where, text };
}

function hold(rule: Rule, text: string, where?: Where): Finding {
  return { rule, ...where, text };
}

function attemptRule({ attempt, files }: Evidence): Finding[] {
  const isEmpty = files.length === 0;
  if (!attempt) return isEmpty ? [park("attempt", "no-change", "The branch changes nothing.")] : [];
  const { ending, flagged, flagsAllowed, withheld, unrevised } = attempt;
  if (ending.kind !== "done") return [park("attempt", ending.kind, ending.detail)];
  if (flagged.length > flagsAllowed)
    return [park("attempt", "blocked", "More items are flagged than pause.flagged allows, so the goal is paused.")];
  if (isEmpty && withheld.length === 0)
    return [park("attempt", "no-change", "The agent finished without changing anything.")];
  return unrevised && !isEmpty ? [hold("attempt", "The revision that was asked for changed nothing.")] : [];
}

function withheldRule({ attempt, secrets }: Evidence): Finding[] {
  const finding = ({ reason, path, line }: Withheld, text: string): Finding =>
    park(RULE_OF[reason], reason, text, { path, line });
  return [
    ...(attempt?.withheld ?? []).map((edit) => finding(edit, `Kept off the branch: ${edit.why}.`)),
    ...secrets.map((secret) => finding(secret, `Already pushed, so revoke it: ${secret.why}.`)),
  ];
}

function sizeRule({ attempt, size, files }: Evidence): Finding[] {
  if (!attempt || size.lines <= size.limit) return [];
  const text = `The change has ${plural(size.lines, "line")}, and budget.lines allows ${size.limit}. This file has the most.`;
  return [park("size", "too-large", text, { path: largestOf(files)?.path })];
}

function verifyRule({ attempt, verify, skippedItems }: Evidence): Finding[] {
  const failures = verify.filter(({ head }) => head.result !== "pass").map(verifyFailure);
  const flagged = attempt?.flagged.length ?? skippedItems;
  if (flagged === 0) return failures;
  return [...failures, hold("verify", `The agent flagged ${plural(flagged, "thing")} that it left undone.`)];
}

function verifyFailure({ head, failing }: Comparison): Finding {
  const { command, item, result, detail, runs, passes } = head;
  const name = `\`${command.split("\n")[0]}\`${item === undefined ? "" : ` for \`${item}\``}`;
  if (head.needsSecrets) {
    const why = "setup failed on this change, which is not given setup-secrets";
    return hold("verify", `${name} could not be run: ${why}. Check it yourself.`);
  }
  if (result !== "fail") return park("verify", "could-not-check", `${name} could not be run (${detail}).`);
  const tally = runs > 1 ? `, passing ${passes} of ${runs} runs` : "";
  return park("verify", "verify-failed", `${name} failed (${detail})${tally}.`, failing);
}

function testsKeptRule({ weakenings }: Evidence): Finding[] {
  return weakenings.map(({ kind, text, ...where }) =>
    PARKING.has(kind) ? park("tests kept", "tests-weakened", text, where) : hold("tests kept", text, where),
  );
}

function proofRule(evidence: Evidence): Finding[] {
  const { source, verify, copy } = evidence;
  if (!source || proofOf(evidence) || verify.some(({ head }) => head.needsSecrets)) return [];
  if (copy) {
    const text = `This defines \`${copy.name}\` a second time, and the code in \`${copy.original}\` is unchanged, so the tests may exercise only the copy.`;
    return [hold("proof", text, { path: copy.path, line: copy.line })];
  }
  return [hold("proof", `Nothing that fails without this change passes with it. ${whyNoProof(evidence)}`, source)];
}

function whyNoProof({ verify, inlineTests }: Evidence): string {
  const without = verify.map(({ base, newTests }) => newTests ?? base);
  if (without.some((check) => check.timedOut)) return "Without it verify timed out, which is not proof.";
  if (without.some((check) => check.result === "fail"))
    return "Without it verify failed only once, which is not proof.";
  if (inlineTests) return "Laying the new tests on the base is not applicable: they are inside a source file.";
  if (verify.some(({ newTests }) => newTests)) return "The new tests pass on the base too.";
  return "No test was added or changed.";
}

function acceptanceRule({ acceptance }: Evidence): Finding[] {
  if (!acceptance) return [];
  const { stage, criteria, appFailure, browserTests } = acceptance;
  if (criteria.length === 0)
    return [hold("acceptance", "The issue has no acceptance criteria, so nothing says when it is done.")];
  if (appFailure) {
    const text = appFailure.output.includes("sandbox.reset failed")
      ? "sandbox.reset works on the base and fails with this change."
      : "The app starts on the base and does not start with this change.";
    return [park("acceptance", "criteria-failed", text)];
  }
  if (stage === "skipped") return [hold("acceptance", "The criteria could not be checked.")];
  if (stage !== "finished") return [hold("acceptance", "The criteria are still being checked.")];
  return [
    ...criteria.flatMap(({ text, head }, at) => {
      const name = `Criterion ${at + 1} (${clip(text, 120)})`;
      return head ? probeFailure(name, head) : hold("acceptance", `${name} has no script, so it is for you to check.`);
    }),
    ...(browserTests ? probeFailure("The browser tests that the change added", browserTests) : []),
  ];
}

function probeFailure(name: string, { result, timedOut, unstarted, detail }: Probe): Finding[] {
  if (result === "pass") return [];
  if (result === "could-not-check" || timedOut || unstarted === "browser")
    return [park("acceptance", "could-not-check", `${name} could not be checked (${detail}).`)];
  return [park("acceptance", "criteria-failed", `${name} failed.`)];
}
