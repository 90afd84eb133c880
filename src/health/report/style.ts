import { html } from "./html.ts";

export const STYLE = html`<style>
:root {
  color-scheme: light dark;
  --page: #f5f5f8; --card: #fff; --ink: #1b1c26; --soft: #5d6072; --rule: #e2e3ea; --accent: #5646c8; --red: #c9372c;
}
@media (prefers-color-scheme: dark) {
  :root { --page: #12131a; --card: #1c1e28; --ink: #e9eaf2; --soft: #a3a6b8; --rule: #30333f; --accent: #a89df8; --red: #f2756b; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 1040px; margin: auto; padding: 32px 16px; display: grid; gap: 16px; grid-template-columns: repeat(2, minmax(0, 1fr)); }
header, .wide, .tiles { grid-column: 1 / -1; }
h1 { margin: 0; font-size: 15px; font-weight: 500; color: var(--soft); }
h2 { margin: 0 0 12px; font-size: 16px; }
a { color: var(--accent); }
#bottleneck { margin: 8px 0; font-size: 24px; line-height: 1.35; font-weight: 600; }
section, .tiles div { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; padding: 16px 20px; }
.tiles { margin: 0; display: grid; gap: 16px; grid-template-columns: repeat(4, minmax(0, 1fr)); }
dt, .note, thead th { color: var(--soft); font-size: 13px; font-weight: 400; }
dd { margin: 0; font-size: 28px; font-weight: 600; }
.note { margin: 12px 0 0; }
.alarm { border-color: var(--red); }
.alarm h2 { color: var(--red); }
.alarm p { margin: 8px 0 0; white-space: pre-wrap; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 12px 5px 0; text-align: left; font-weight: 400; }
.bars th { width: 48%; }
.bars td:last-child { width: 1%; padding-right: 0; text-align: right; }
.bars td, .short { white-space: nowrap; }
.list tbody tr { border-top: 1px solid var(--rule); vertical-align: top; }
svg { display: block; overflow: visible; fill: var(--accent); }
svg text { fill: var(--soft); font-size: 12px; }
svg line { stroke: var(--rule); }
.plot { padding: 8px 0 24px 32px; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 16px; margin: 8px 0 0; padding: 0; font-size: 13px; }
.legend li { display: flex; align-items: center; gap: 6px; }
.nothing-eligible { fill: #7fb0e0; }
.cap-reached, .waiting { fill: #e6a532; }
.paused, .closed { fill: #8d91a3; }
.held { fill: #b58ad8; }
.worked, .merged { fill: #23895f; }
.interrupted, .in-progress { fill: #6cc9b8; }
.fault, .parked { fill: var(--red); }
.faint { opacity: 0.45; }
@media (max-width: 720px) {
  section { grid-column: 1 / -1; padding: 12px; }
  .tiles { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  #bottleneck { font-size: 19px; }
  .list thead { display: none; }
  .list tbody tr { display: flex; flex-wrap: wrap; padding: 6px 0; }
  .list td { padding-block: 0; }
  .list td:nth-child(2) { width: 80%; }
  .list td:nth-child(n + 3) { color: var(--soft); font-size: 13px; }
}
</style>`;
