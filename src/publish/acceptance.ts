import type { Criterion, Probe } from "../task/evidence.ts";
import { defuse } from "../task/inert.ts";
import { blocks, bullets, code, codeBlock, details, table, words } from "../task/markdown.ts";
import type { Judged } from "../task/record.ts";
import { clip, short } from "../task/words.ts";
import { outputOf, type Room, resultOf } from "./evidence.ts";

/** The address of one of the record's files. */
export type LinkTo = (path: string) => string;

function seenOn(side: string, probe: Probe | undefined, room: Room): string | undefined {
  const lines = [
    ...(probe?.console ?? []),
    ...(probe?.failedRequests ?? []).map((request) => `failed request: ${request}`),
  ];
  return blocks(
    lines.length > 0 &&
      blocks(
        `The browser's console and failed requests ${side}:`,
        codeBlock(defuse(clip(lines.join("\n"), room.text / 4))),
      ),
    probe?.output && blocks(`Output ${side}:`, outputOf(probe, { ...room, text: room.text / 2 })),
  );
}

function detailsOf(
  { script = "", head, base }: Criterion,
  at: number,
  record: Judged,
  linkTo: LinkTo,
  room: Room,
): string {
  // A link beside each image, since GitHub does not always embed those of a private repository.
  const picture = (probe: Probe | undefined, name: string): string =>
    probe?.screenshot ? `![${name}](${linkTo(probe.screenshot)}) [open](${linkTo(probe.screenshot)})` : "none";
  const body = blocks(
    (head?.screenshot ?? base?.screenshot) &&
      table(["Before", "After"], [[picture(base, "Before"), picture(head, "After")]]),
    seenOn("with this change", head, room),
    seenOn("on the base", base, room),
    `[${code(script)}](${linkTo(script)})`,
    codeBlock(clip(String(record.files[script] ?? ""), room.text / 2), script.endsWith(".sh") ? "sh" : "js"),
  );
  return details(`Criterion ${at + 1}: script and evidence`, body, head !== undefined && head.result !== "pass");
}

export function acceptanceSection(record: Judged, linkTo: LinkTo, room: Room): string {
  const { acceptance, base, head } = record.judged.evidence;
  const show = (text: string): string => words(clip(text, room.text / 8));
  const stop = `Done when: ${show(record.brief.stop)}`;
  if (!acceptance?.criteria.some((each) => each.script ?? each.whyNone !== undefined) && !acceptance?.appFailure) {
    return blocks(
      "### What was asked",
      bullets([...record.brief.criteria, ...record.brief.items], room.rows, show),
      stop,
    );
  }
  const { criteria, appFailure, browserTests } = acceptance;
  const cell = (criterion: Criterion, side: "base" | "head"): string => {
    const probe = criterion[side];
    if (probe)
      return probe.unstarted
        ? `the ${probe.unstarted} did not start`
        : resultOf({ ...probe, runs: 1 }, side === "head");
    return criterion.script || side === "base" || appFailure
      ? "not run"
      : `for you to check. ${show(criterion.whyNone ?? "")}`;
  };
  const rows = criteria
    .slice(0, room.rows)
    .map((each, at) => [`${at + 1}`, show(each.text), cell(each, "base"), cell(each, "head")]);
  return blocks(
    "### Acceptance",
    table(
      ["", "Criterion, as read", `Base ${code(short(base))}`, `This change ${code(short(head))}`],
      [
        ...rows,
        ...(browserTests
          ? [["", "The browser tests that this change added", "not run", resultOf(browserTests, true)]]
          : []),
      ],
    ),
    criteria.length > rows.length && `…and ${criteria.length - rows.length} more in the log.`,
    appFailure && details("Why the app did not start", outputOf(appFailure, room), true),
    browserTests?.output && details("From the browser tests' output", outputOf(browserTests, room), true),
    ...criteria.slice(0, room.rows).map((each, at) => each.script && detailsOf(each, at, record, linkTo, room)),
    stop,
  );
}
