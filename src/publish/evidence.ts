import type { Check, Comparison, Evidence } from "../task/evidence.ts";
import { defuse } from "../task/inert.ts";
import { blocks, bullets, code, codeBlock, details, table } from "../task/markdown.ts";
import { proofOf } from "../task/proof.ts";
import { clip, elapsed, plural, short, tail } from "../task/words.ts";

/** How much of each long thing to show. */
export type Room = { rows: number; text: number };

export function placeOf({ path, line }: { path: string; line?: number | undefined }): string {
  return code(`${clip(path, 300)}${line ? `:${line}` : ""}`);
}

export function outputOf(check: Check, room: Room): string {
  return codeBlock(defuse(tail(check.output, room.text / 2)));
}

function nameOf({ command, item }: Check): string {
  return `${code(clip(command, 200))}${item === undefined ? "" : ` for ${code(clip(item, 200))}`}`;
}

/** Only a failure on the head is bad news, so only that is red. */
export function failureOf(isHead: boolean): string {
  return isHead ? "❌ fail" : "fail";
}

export function resultOf(check: Check, isHead: boolean): string {
  const tally = check.runs > 1 ? `, ${check.passes} of ${check.runs} runs passed` : "";
  if (check.result === "pass") return `${isHead ? "✅ " : ""}pass${tally}`;
  return `${check.result === "fail" ? failureOf(isHead) : "⚠️ could not check"} (${check.detail})${tally}`;
}

function countsOf({ counts }: Check): string {
  if (!counts) return "not applicable";
  const parts = (["passed", "failed", "skipped"] as const)
    .filter((key) => key === "passed" || counts[key] > 0)
    .map((key) => `${counts[key]} ${key}`);
  return `${parts.join(", ")}${counts.unit === "tests" ? "" : ` (${counts.unit})`}`;
}

function rowsOf({ head, base, newTests, oldTests }: Comparison): string[][] {
  const row = (name: string, on: string, check: Check): string[] => [
    name,
    on,
    resultOf(check, check === head),
    countsOf(check),
    elapsed(check.seconds),
  ];
  return [
    row(nameOf(head), `this change, ${code(short(head.sha))}`, head),
    ...(head.runs === 0 ? [] : [row("", `the base, ${code(short(base.sha))}`, base)]),
    ...(newTests && head.result === "pass" ? [row("", "new tests, old source", newTests)] : []),
    ...(oldTests && head.result === "pass" ? [row("", "old tests, new source", oldTests)] : []),
  ];
}

function proofLine(evidence: Evidence): string | undefined {
  if (!evidence.source) return "**Proof:** none is needed, as only tests and docs changed.";
  const proof = proofOf(evidence);
  if (!proof) return undefined;
  const what = {
    base: `${nameOf(proof.check)} fails without this change and passes with it`,
    "new tests": "the new tests fail without this change and pass with it",
    criterion: `the check of criterion ${proof.criterion} fails without this change and passes with it`,
  }[proof.by];
  return proof.check.weak
    ? `**Weak proof:** ${what}, but no assertion failed: without it, something does not compile, import or exist.`
    : `**Proof:** ${what}.`;
}

function hunksLine({ hunks }: Evidence, room: Room): string | undefined {
  if (!hunks) return undefined;
  const { total, tried, unnoticed } = hunks;
  const untried = tried < total ? ` ${plural(total - tried, "more hunk")} could not be tried in the time allowed.` : "";
  if (tried === 0) return "No hunk of the source change could be reverted and tested in the time allowed.";
  if (unnoticed.length === 0)
    return `${tried === 1 ? "The source's hunk was" : `Each of ${tried} source hunks was`} reverted alone, and verify noticed.${untried}`;
  return blocks(
    `**Not held by any test:** verify still passes with any one of these hunks reverted (${unnoticed.length} of ${tried}).${untried}`,
    bullets(unnoticed, room.rows, placeOf),
  );
}

export function checksSection(evidence: Evidence, room: Room): string {
  const { verify, size, excused } = evidence;
  if (verify.length === 0) return blocks("### Checks", "No command was run, as there is nothing to check.");
  const failuresFirst = verify.toSorted((a, b) => Number(a.head.result === "pass") - Number(b.head.result === "pass"));
  const shown = failuresFirst.slice(0, Math.ceil(room.rows / 2));
  const failures = failuresFirst.map(({ head }) => head).filter((check) => check.result !== "pass");
  const steady = verify
    .filter(({ head, base }) => head.runs > 1 && base.result === "pass")
    .map(({ head }) => nameOf(head));
  const isUnread = verify.some(({ head, base }) => head.result === "pass" && !(head.counts && base.counts));
  return blocks(
    "### Checks",
    table(["Command", "On", "Result", "Tests", "Time"], shown.flatMap(rowsOf)),
    verify.length > shown.length && `…and ${verify.length - shown.length} more in the log.`,
    ...failures
      .filter((check) => check.output)
      .slice(0, Math.ceil(room.rows / 8))
      .map((check, at) => details("From the failing output", blocks(nameOf(check), outputOf(check, room)), at === 0)),
    failures.length === 0 && proofLine(evidence),
    steady.length > 0 &&
      `**The flake was not reproduced:** every run on the base passed too, for ${steady.slice(0, room.rows).join(", ")}.`,
    hunksLine(evidence, room),
    excused.length > 0 &&
      `A person's commit edits or skips tests, which decides nothing: ${excused.slice(0, room.rows).map(placeOf).join(", ")}.`,
    `nightloop ran each in a clean sandbox. ${isUnread ? '"Not applicable" means that the output gave no test counts to compare. ' : ""}The change is ${plural(size.lines, "line")}, of ${size.limit} allowed.`,
  );
}
