import { type Acceptance, type Criterion, isUnderWay, type Probe } from "../task/evidence.ts";
import { defuse } from "../task/inert.ts";
import { blocks, bullets, code, codeBlock, details, table, words } from "../task/markdown.ts";
import type { Judged } from "../task/record.ts";
import { clip, plural, short } from "../task/words.ts";
import { failureOf, outputOf, type Room, resultOf } from "./evidence.ts";

/** The address of one of the record's files. */
export type LinkTo = (path: string) => string;

/** What in a failed script's output most likely says why: a thrown error's message, or else the last line. */
function gistOf({ output }: Probe): string {
  const [own = ""] = output.split("The app's output:");
  const thrown = /^\w*Error(?: \[\w+\])?: (.*?)(?:^ +at |$(?![\s\S]))/ms.exec(own)?.[1];
  if (thrown === undefined) return own.trim().split("\n").at(-1) ?? "";
  const [first = ""] = thrown.split("\n");
  // An assertion with no message of its own gives the two values after a colon.
  return first.endsWith(":") ? thrown.replace(/^(\+ actual - expected| *\^)$/gm, "") : first;
}

function cellOf(probe: Probe, isHead: boolean, room: Room): string {
  if (probe.unstarted) return `the ${probe.unstarted} did not start`;
  const noted = [
    probe.console.length > 0 && plural(probe.console.length, "console message"),
    probe.failedRequests.length > 0 && plural(probe.failedRequests.length, "failed request"),
  ].filter(Boolean);
  const gist = isHead && probe.result === "fail" && words(clip(gistOf(probe), room.text / 50));
  // A script's exit code says nothing more than that it failed.
  const isPlainFailure = probe.result === "fail" && /^exit/.test(probe.detail) && probe.passes === 0;
  const result = isPlainFailure ? failureOf(isHead) : resultOf(probe, isHead);
  return `${result}${gist ? `: ${gist}` : ""}${noted.length > 0 ? ` (${noted.join(", ")})` : ""}`;
}

function seenIn(probe: Probe | undefined, room: Room): string {
  if (!probe) return "";
  const lines = [...probe.console, ...probe.failedRequests.map((request) => `failed request: ${request}`)];
  const counted = [...new Set(lines)].map((line) => {
    const times = lines.filter((each) => each === line).length;
    return times > 1 ? `${line} (×${times})` : line;
  });
  return blocks(
    probe.output && outputOf(probe, { ...room, text: room.text / 2 }),
    lines.length > 0 && blocks("In the browser:", codeBlock(defuse(clip(counted.join("\n"), room.text / 4)))),
  );
}

function evidenceOf({ script = "", head, base }: Criterion, record: Judged, linkTo: LinkTo, room: Room): string {
  const { evidence } = record.judged;
  // A link beside each image, since GitHub does not always embed those of a private repository.
  const heading = (name: string, probe: Probe | undefined): string =>
    probe?.screenshot ? `[${name}](${linkTo(probe.screenshot)})` : name;
  const picture = (name: string, probe: Probe | undefined): string =>
    probe?.screenshot ? `![${name}](${linkTo(probe.screenshot)})` : "none";
  const onBase = seenIn(base, room);
  const source = codeBlock(
    clip(String(record.files[script] ?? ""), room.text / 2),
    script.endsWith(".sh") ? "sh" : "js",
  );
  return blocks(
    (head?.screenshot ?? base?.screenshot) &&
      table(
        [
          `${heading("Before", base)}, ${code(short(evidence.base))}`,
          `${heading("After", head)}, ${code(short(evidence.head))}`,
        ],
        [[picture("Before", base), picture("After", head)]],
      ),
    seenIn(head, room),
    onBase && details("On the base", onBase),
    details("The script", blocks(`[${code(script)}](${linkTo(script)})`, source)),
  );
}

function prose(text: string, room: Room): string {
  return words(clip(text, room.text / 8));
}

export function acceptanceSection(record: Judged, linkTo: LinkTo, room: Room): string {
  const { acceptance } = record.judged.evidence;
  const { stop, pauseWhen } = record.brief;
  return blocks(
    acceptance && hasResults(acceptance) ? resultsOf(acceptance, record, linkTo, room) : whatWasAsked(record, room),
    `Done when: ${prose(stop, room)}`,
    pauseWhen && `The agent was to stop if: ${prose(pauseWhen, room)}`,
  );
}

function hasResults({ criteria, appFailure }: Acceptance): boolean {
  return appFailure !== undefined || criteria.some(({ script, whyNone }) => script ?? whyNone !== undefined);
}

function whatWasAsked({ brief, judged }: Judged, room: Room): string {
  const isTurnedOff = !judged.evidence.acceptance && brief.criteria.length > 0;
  return blocks(
    "### What was asked",
    bullets([...brief.criteria, ...brief.items], room.rows, (text) => prose(text, room)),
    isTurnedOff && "These criteria were not checked, as `acceptance` is `false`.",
  );
}

function resultsOf(acceptance: Acceptance, record: Judged, linkTo: LinkTo, room: Room): string {
  const { appFailure, browserTests } = acceptance;
  const criteria = acceptance.criteria.slice(0, room.rows);
  const unshown = acceptance.criteria.length - criteria.length;
  // Open: the failures or, with none, the first picture of something that the change mended.
  const failed = criteria.filter((each) => each.head && each.head.result !== "pass");
  const mended = criteria.filter((each) => each.head?.screenshot && each.base?.result === "fail");
  const open = failed.length > 0 ? failed.slice(0, 3) : mended.slice(0, 1);
  return blocks(
    "### Acceptance",
    tableOf({ ...acceptance, criteria }, record, room),
    unshown > 0 && `…and ${unshown} more in the log.`,
    appFailure && details("Why the app did not start", outputOf(appFailure, room), true),
    browserTests?.output && details("From the browser tests' output", outputOf(browserTests, room), true),
    ...criteria.map(
      (each, at) =>
        each.script &&
        details(`Evidence for criterion ${at + 1}`, evidenceOf(each, record, linkTo, room), open.includes(each)),
    ),
  );
}

function tableOf(acceptance: Acceptance, { judged: { evidence, verdict } }: Judged, room: Room): string {
  const { criteria, appFailure, browserTests } = acceptance;
  const unrun = isUnderWay(acceptance) && verdict.outcome !== "parked" ? "not run yet" : "not run";
  const onBase = ({ base, script }: Criterion): string => {
    if (base) return cellOf(base, false, room);
    return script ? unrun : "";
  };
  const onHead = ({ head, script, whyNone = "" }: Criterion): string => {
    if (head) return cellOf(head, true, room);
    return script || appFailure ? unrun : `**For you to check.** ${prose(whyNone, room)}`;
  };
  const rows = criteria.map((each, at) => [`${at + 1}`, prose(each.text, room), onBase(each), onHead(each)]);
  if (browserTests) rows.push(["", "The browser tests that this change added", "", cellOf(browserTests, true, room)]);
  return table(
    ["", "Criterion, as read", `Base ${code(short(evidence.base))}`, `This change ${code(short(evidence.head))}`],
    rows,
  );
}
