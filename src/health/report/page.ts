import { RunResult } from "../../task/ledger.ts";
import { dollars, grouped } from "../../task/words.ts";
import { type Bar, bars, runsByDay } from "./charts.ts";
import type { Figures } from "./figures.ts";
import { type Html, html } from "./html.ts";
import type { ByReason, OpenPull, Pulls } from "./pulls.ts";
import { STYLE } from "./style.ts";
import type { Times } from "./times.ts";
import { BECAME, percent, STAGES, span } from "./words.ts";

export type About = { repository: string; webUrl: string; warnings: readonly string[] };

/** One file that runs no script and asks for nothing, so it can be mailed or kept as an artifact. */
export function reportPage(figures: Figures, { repository, webUrl, warnings }: About): string {
  const { runs, pulls, dollars: spend } = figures;
  const title = `nightloop in ${repository}, ${figures.since.slice(0, 10)} to ${figures.until.slice(0, 10)}`;
  const alarms = [
    ...warnings,
    ...figures.faults.map(({ since, message }) => `Since ${since.slice(0, 10)}: ${message}`),
  ];
  const tiles = [
    ["Runs", grouped(runs.total)],
    ["Idle, no agent started", runs.total > 0 ? percent(runs.idle, runs.total) : "–"],
    ["Pull requests merged", grouped(pulls.merged)],
    ["Cost per merged PR", spend.perMergedPull === null ? "–" : dollars(spend.perMergedPull)],
  ] as const;
  const results = RunResult.options.map((result) => ({
    label: BECAME[result].replace(/^./, (letter) => letter.toUpperCase()),
    value: runs.byResult[result],
    shown: `${runs.byResult[result]} (${percent(runs.byResult[result], runs.total)})`,
    tone: result,
  }));
  const goals = spend.byGoal.map((each) => ({ label: each.goal, value: each.dollars, shown: dollars(each.dollars) }));
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${STYLE}
</head>
<body><main>
<header><h1>${title}</h1><p id="bottleneck">${figures.bottleneck.sentence}</p></header>
${alarms.length > 0 && section("Needs attention", html`${alarms.map((text) => html`<p>${text}</p>`)}`, "wide alarm")}
<dl class="tiles">${tiles.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>
${runs.total > 0 && section("Runs over time", runsByDay(figures.days, figures.until), "wide")}
${section("What became of the runs", bars(results))}
${section("Pull requests", bars(pullBars(pulls)))}
${section("Where the time goes", bars(timeBars(figures.seconds)))}
${section(`Spend by goal, ${dollars(spend.total)} in all`, bars(goals))}
${pulls.open.length > 0 && section("Open pull requests", openPulls(pulls.open, webUrl), "wide")}
</main></body>
</html>
`.markup;
}

function section(heading: string, body: Html, kind = ""): Html {
  return html`<section class="${kind}" aria-label="${heading}"><h2>${heading}</h2>${body}</section>`;
}

function pullBars(pulls: Pulls): Bar[] {
  const bar = (label: string, value: number, tone: string): Bar => ({ label, value, shown: `${value}`, tone });
  const reasons = (lead: string, counts: ByReason, tone: string): Bar[] =>
    Object.entries(counts).map(([reason, count]) => bar(`${lead} ${reason}`, count, `${tone} faint`));
  return [
    bar("Merged", pulls.merged, "merged"),
    bar("Waiting for review", pulls.waiting, "waiting"),
    ...(pulls.inProgress > 0 ? [bar("In progress", pulls.inProgress, "in-progress")] : []),
    bar("Closed", pulls.closed, "closed"),
    ...reasons("↳ was parked:", pulls.closedByReason, "closed"),
    bar("Parked", pulls.parked, "parked"),
    ...reasons("↳", pulls.parkedByReason, "parked"),
  ];
}

function timeBars(times: Times): Bar[] {
  return STAGES.flatMap(([stage, name]) => {
    const spread = times[stage];
    if (!spread) return [];
    return [
      { label: `${name}, median`, value: spread.median, shown: span(spread.median) },
      { label: "↳ 90th percentile", value: spread.p90, shown: span(spread.p90), tone: "faint" },
    ];
  });
}

function openPulls(open: readonly OpenPull[], webUrl: string): Html {
  const rows = open.map(
    ({ number, title, goal, state, reason, since }) => html`<tr>
<td class="short"><a href="${webUrl}/pull/${number}">#${number}</a></td><td>${title}</td><td>${goal}</td>
<td class="short">${state}${reason !== null && `: ${reason}`}</td><td class="short">${since.slice(0, 10)}</td></tr>`,
  );
  const heads = ["PR", "Title", "Goal", "State", "Since"].map((name) => html`<th class="short">${name}</th>`);
  return html`<table class="list"><thead><tr>${heads}</tr></thead><tbody>${rows}</tbody></table>`;
}
