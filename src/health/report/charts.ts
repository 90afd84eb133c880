import { dayOf, RunResult } from "../../task/ledger.ts";
import { DAY_MS } from "../time.ts";
import { type Day, runsOf } from "./days.ts";
import { type Html, html } from "./html.ts";
import { BECAME } from "./words.ts";

// Sizes are percentages and there is no viewBox, so that a chart fits any width while its text keeps its size.

const MOST_COLUMNS = 62;

/** `tone` is a class in the stylesheet. */
export type Bar = { label: string; value: number; shown: string; tone?: string };

function share(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/** A table, so that it reads as well without the picture. Only zero has no bar to be seen. */
export function bars(rows: readonly Bar[]): Html {
  if (rows.length === 0) return html`<p class="note">None in this period.</p>`;
  const most = Math.max(...rows.map(({ value }) => value));
  return html`<table class="bars">${rows.map(
    ({ label, value, shown, tone = "" }) => html`<tr><th scope="row">${label}</th>
<td><svg width="100%" height="14" aria-hidden="true"><rect class="${tone}" width="${share(value && Math.max(value, most / 60), most)}" height="14" rx="3"/></svg></td>
<td>${shown}</td></tr>`,
  )}</table>`;
}

/** Stacked columns from the first day with a record. A day with no run stays as a gap, since silence should show. */
export function runsByDay(days: readonly Day[], until: string): Html {
  const first = Date.parse(days[0]?.day ?? until);
  const length = Math.floor((Date.parse(until) - first) / DAY_MS) + 1;
  const each = length <= MOST_COLUMNS ? 1 : 7 * Math.ceil(length / 7 / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(length / each) }, (_, at) => {
    const [from, next] = [dayOf(first + at * each * DAY_MS), dayOf(first + (at + 1) * each * DAY_MS)];
    return { from, ...runsOf(days.filter(({ day }) => day >= from && day < next)) };
  });
  const top = 2 * Math.ceil(Math.max(1, ...columns.map(({ total }) => total)) / 2);
  const slots = Math.max(7, columns.length);
  const results = RunResult.options.filter((result) => columns.some(({ byResult }) => byResult[result] > 0));

  const grid = [0, top / 2, top].map((count) => {
    const y = share(top - count, top);
    return html`<line x2="100%" y1="${y}" y2="${y}"/><text x="-8" y="${y}" dy="4" text-anchor="end">${count}</text>`;
  });
  const stacks = columns.map(({ from, byResult }, at) => {
    let height = 0;
    return results.map((result) => {
      const count = byResult[result];
      height += count;
      return (
        count > 0 &&
        html`<rect class="${result}" x="${share(at + 0.12, slots)}" width="${share(0.76, slots)}" y="${share(top - height, top)}" height="${share(count, top)}"><title>${from}: ${count} ${BECAME[result]}</title></rect>`
      );
    });
  });
  const dates = columns.map(({ from }, at) => {
    const date = new Date(from).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
    return (
      at % Math.ceil(slots / 5) === 0 &&
      html`<text x="${share(at + 0.5, slots)}" y="100%" dy="18" text-anchor="middle">${date}</text>`
    );
  });
  const legend = results.map(
    (result) =>
      html`<li><svg width="10" height="10" aria-hidden="true"><rect class="${result}" width="10" height="10" rx="2"/></svg>${BECAME[result]}</li>`,
  );
  return html`<div class="plot"><svg width="100%" height="180" role="img" aria-label="Runs over time, by what became of them">${grid}${stacks}${dates}</svg></div>
<ul class="legend">${legend}</ul>
<p class="note">Each column is ${each === 1 ? "a day" : `${each} days`}, in UTC.</p>`;
}
