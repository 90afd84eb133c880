import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a as J,b as z,c as Z,d as K}from"./part-BYYO3T6G.js";import{a as x,b as I,c as D,d as L,e as U,f as _,g as W}from"./part-2HMDXH7E.js";import{a as Y}from"./part-DVEVKF63.js";import{w as j}from"./part-6LFIN4RV.js";import{b as N}from"./part-5OBG3PFV.js";import"./part-QRD6DDRP.js";import{b as P,d as G,e as R}from"./part-DANGJJI6.js";import"./part-VEZ2X4FL.js";import"./part-HIQNRWSB.js";import"./part-FU7DT3EM.js";import{f as H}from"./part-WHHTFX7W.js";
import"./part-CZNMKXW3.js";import{g as q}from"./part-LL5VARDT.js";import"./part-EBXFMZ2X.js";import"./part-ACDEAAHH.js";import"./part-U57DUXRQ.js";import"./part-F6CTYNRZ.js";import"./part-QY2AYV37.js";import{c as v}from"./part-V6GD2MGX.js";import{N as F,f as A,l as S}from"./part-2RTHODGY.js";import{a as E,b as k,d as O,f as T}from"./part-DG22POKJ.js";import"./part-R3RWCZBU.js";import{writeFile as dt}from"node:fs/promises";function l(t,...r){return{markup:t.reduce((i,n,e)=>i+Q(r[e-1]??!1)+n)}}function Q(t){return t===!1?"":typeof t!="object"?String(t).replace(/[&<>"']/g,r=>`&#${r.charCodeAt(0)};`):"markup"in t?t.markup:t.map(Q).join("")}var C=864e5,V=62;function f(t,r){return`${(r>0?100*t/r:0).toFixed(2)}%`}function y(t){if(t.length===0)return l`<p class="note">None in this period.</p>`;let r=Math.max(...t.map(({value:i})=>i));return l`<table class="bars">${t.map(({label:i,value:n,shown:e,tone:o=""})=>l`<tr><th scope="row">${i}</th>
<td><svg width="100%" height="14" aria-hidden="true"><rect class="${o}" width="${f(n&&Math.max(n,r/60),r)}" height="14" rx="3"/></svg></td>
<td>${e}</td></tr>`)}</table>`}function X(t,r){let i=Date.parse(t[0]?.day??r),n=Math.floor((Date.parse(r)-i)/C)+1,e=n<=V?1:7*Math.ceil(n/7/V),o=Array.from({length:Math.ceil(n/e)},(s,c)=>{let[g,$]=[R(i+c*e*C),R(i+(c+1)*e*C)];return{from:g,...U(t.filter(({day:u})=>u>=g&&u<$))}}),a=2*Math.ceil(Math.max(1,...o.map(({total:s})=>s))/2),p=Math.max(7,o.length),m=P.options.filter(s=>o.some(({byResult:c})=>c[s]>0)),w=[0,a/2,a].map(s=>{let c=f(a-s,a);return l`<line x2="100%" y1="${c}" y2="${c}"/><text x="-8" y="${c}" dy="4" text-anchor="end">${s}</text>`}),
M=o.map(({from:s,byResult:c},g)=>{let $=0;return m.map(u=>{let b=c[u];return $+=b,b>0&&l`<rect class="${u}" x="${f(g+.12,p)}" width="${f(.76,p)}" y="${f(a-$,a)}" height="${f(b,a)}"><title>${s}: ${b} ${x[u]}</title></rect>`})}),B=o.map(({from:s},c)=>{let g=new Date(s).toLocaleDateString("en-GB",{day:"numeric",month:"short",timeZone:"UTC"});return c%Math.ceil(p/5)===0&&l`<text x="${f(c+.5,p)}" y="100%" dy="18" text-anchor="middle">${g}</text>`}),d=m.map(s=>l`<li><svg width="10" height="10" aria-hidden="true"><rect class="${s}" width="10" height="10" rx="2"/></svg>${x[s]}</li>`);
return l`<div class="plot"><svg width="100%" height="180" role="img" aria-label="Runs over time, by what became of them">${w}${M}${B}</svg></div>
<ul class="legend">${d}</ul>
<p class="note">Each column is ${e===1?"a day":`${e} days`}, in UTC.</p>`}var tt=l`<style>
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
</style>`;function et(t,{repository:r,webUrl:i,warnings:n}){let{runs:e,pulls:o,dollars:a}=t,p=`nightloop in ${r}, ${t.since.slice(0,10)} to ${t.until.slice(0,10)}`,m=[...n,...t.faults.map(({since:d,message:s})=>`Since ${d.slice(0,10)}: ${s}`)],w=[["Runs",e.total.toLocaleString("en")],["Idle, no agent started",e.total>0?L(e.idle,e.total):"\u2013"],["Pull requests merged",o.merged.toLocaleString("en")],["Cost per merged PR",a.perMergedPull===null?"\u2013":v(a.perMergedPull)]],M=P.options.map(d=>({label:x[d].
replace(/^./,s=>s.toUpperCase()),value:e.byResult[d],shown:`${e.byResult[d]} (${L(e.byResult[d],e.total)})`,tone:d})),B=a.byGoal.map(d=>({label:d.goal,value:d.dollars,shown:v(d.dollars)}));return l`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${p}</title>
${tt}
</head>
<body><main>
<header><h1>${p}</h1><p id="bottleneck">${t.bottleneck.sentence}</p></header>
${m.length>0&&h("Needs attention",l`${m.map(d=>l`<p>${d}</p>`)}`,"wide alarm")}
<dl class="tiles">${w.map(([d,s])=>l`<div><dt>${d}</dt><dd>${s}</dd></div>`)}</dl>
${e.total>0&&h("Runs over time",X(t.days,t.until),"wide")}
${h("What became of the runs",y(M))}
${h("Pull requests",y(at(o)))}
${h("Where the time goes",y(ot(t.seconds)))}
${h(`Spend by goal, ${v(a.total)} in all`,y(B))}
${o.open.length>0&&h("Open pull requests",it(o.open,i),"wide")}
</main></body>
</html>
`.markup}function h(t,r,i=""){return l`<section class="${i}" aria-label="${t}"><h2>${t}</h2>${r}</section>`}function at(t){let r=(n,e,o)=>({label:n,value:e,shown:`${e}`,tone:o}),i=(n,e,o)=>Object.entries(e).map(([a,p])=>r(`${n} ${a}`,p,`${o} faint`));return[r("Merged",t.merged,"merged"),r("Waiting for review",t.waiting,"waiting"),...t.inProgress>0?[r("In progress",t.inProgress,"in-progress")]:[],r("Closed",t.closed,"closed"),...i("\u21B3 was parked:",t.closedByReason,"closed"),r("Parked",t.parked,
"parked"),...i("\u21B3",t.parkedByReason,"parked")]}function ot(t){return I.flatMap(([r,i])=>{let n=t[r];return n?[{label:`${i}, median`,value:n.median,shown:D(n.median)},{label:"\u21B3 90th percentile",value:n.p90,shown:D(n.p90),tone:"faint"}]:[]})}function it(t,r){let i=t.map(({number:e,title:o,goal:a,state:p,reason:m,since:w})=>l`<tr>
<td class="short"><a href="${r}/pull/${e}">#${e}</a></td><td>${o}</td><td>${a}</td>
<td class="short">${p}${m!==null&&`: ${m}`}</td><td class="short">${w.slice(0,10)}</td></tr>`),n=["PR","Title","Goal","State","Since"].map(e=>l`<th class="short">${e}</th>`);return l`<table class="list"><thead><tr>${n}</tr></thead><tbody>${i}</tbody></table>`}var st=A([S.date(),S.datetime({offset:!0})]);function rt(t,r){let i=a=>new k(`--since ${JSON.stringify(t)} ${a}.`,{remedy:"Give a past date such as 2026-03-01, or a duration such as 7d or 12h."}),n=t.trim(),e=/^\d+(\.\d+)?[smhd]$/i.test(n);if(!e&&!st.safeParse(n).success)throw i("is neither a date nor a duration");let o=e?r-F(n.toLowerCase()):Date.parse(n);if(o>=r)throw i("is not in the past");return Math.max(0,o)}function nt(t,r){return N(t,async i=>{let n=new Set,e=a=>{if(!(a instanceof E))throw a;n.add(T(a))},o=(await j(i,!1).catch(e))?.ledger;if(!o){let a=await i.store.read()??G;o=await lt(i,a).catch(e)??a}return{..._(o,r,Date.now()),warnings:[...n]}})}async function lt({github:t},r){let{pulls:i}=await t.observe({pulls:r.tasks.flatMap(e=>e.closed?[]:e.pull??[])}),n=r.tasks.map(e=>{let o=i.find(({number:a})=>a===e.pull);return!o||o.state==="open"?e:{...e,closed:{at:o.closedAt??Date.now(),merged:o.state===
"merged"}}});return{...r,tasks:n}}async function qt(t){let r=rt(t.since,Date.now()),{repository:i,webUrl:n=""}=q(process.env),e=await nt(K(z),r);t.html!==void 0&&await dt(t.html,et(e,{repository:i,webUrl:n,warnings:e.warnings})).catch(a=>{throw new k(`The page cannot be written: ${O(a)}`,{remedy:"Give --html the path of a file in a folder that exists.",cause:a})}),t.json?Z(e):[`${i}, ${e.since.slice(0,10)} to ${e.until.slice(0,10)}`,...W(e)].forEach(J);let o=[...e.warnings.map(a=>`Warning: ${a}`),...e.faults.map(({since:a,message:p})=>`\
A fault has stood since ${a.slice(0,10)}: ${p}`)];return o.length>0&&await Y(process.env,async()=>z(H(o.join(`
`))),process.stderr),0}export{qt as reportCommand};
