import type { Evidence } from "../task/evidence.ts";
import { code } from "../task/markdown.ts";
import { proofOf } from "../task/proof.ts";
import { plural, short } from "../task/words.ts";

/** The evidence in one line, with what a reviewer should doubt in bold. */
export function glanceAt(evidence: Evidence): string | undefined {
  const { head, files, verify, acceptance, hunks } = evidence;
  if (files.length === 0 || verify.some((each) => each.head.result !== "pass")) return undefined;
  const proof = proofOf(evidence);
  const criteria = acceptance?.stage === "finished" ? acceptance.criteria : [];
  const passing = criteria.filter((each) => each.head?.result === "pass").length;
  const facts = [
    verify.length > 0 && "verify passes",
    proof && (proof.check.weak ? "**the proof is weak**" : "the proof holds"),
    criteria.length > 0 && `${passing} of ${plural(criteria.length, "criterion passes", "criteria pass")}`,
    hunks?.unnoticed.length && `**${plural(hunks.unnoticed.length, "hunk")} that no test holds**`,
    `${plural(evidence.size.lines, "line")} in ${plural(files.length, "file")}`,
  ];
  return `On ${code(short(head))}: ${facts.filter(Boolean).join(" · ")}`;
}
