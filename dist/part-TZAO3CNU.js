import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a as Z,b as H,c as K,d as Q}from"./part-FNVJZYHZ.js";import{a as x,b as q,c as z,d as C,e as N,f as Y,g as _}from"./part-P2FDFD5J.js";import{a as J}from"./part-DVEVKF63.js";import{y as I}from"./part-FOGV65ZY.js";import"./part-ACDEAAHH.js";import{b as U,c as W}from"./part-TVU65OTO.js";import"./part-4XEGDWFT.js";import"./part-U57DUXRQ.js";import{b as P,d as F,e as D}from"./part-JPFNKM2H.js";import"./part-F6CTYNRZ.js";import"./part-VEZ2X4FL.js";
import"./part-DNXVAXVX.js";import"./part-I66LIN7Y.js";import"./part-FU7DT3EM.js";import{f as G}from"./part-WHHTFX7W.js";import{a as R,d as k}from"./part-RTAKWHGK.js";import"./part-LD4SSQ2J.js";import"./part-P6PTHJGY.js";import{f as A,n as S,p as j}from"./part-YHMTGCVA.js";import{a as E,b as v,d as O,f as T}from"./part-DG22POKJ.js";import"./part-R3RWCZBU.js";import{writeFile as dt}from"node:fs/promises";function l(t,...r){return{markup:t.reduce((i,n,e)=>i+V(r[e-1]??!1)+n)}}function V(t){return t===!1?"":typeof t!="object"?String(t).replace(/[&<>"']/g,r=>`&#${r.charCodeAt(0)};`):"markup"in t?t.markup:t.map(V).join("")}var X=62;function f(t,r){return`${(r>0?100*t/r:0).toFixed(2)}%`}function y(t){if(t.length===0)return l`<p class="note">None in this period.</p>`;let r=Math.max(...t.map(({value:i})=>i));return l`<table class="bars">${t.map(({label:i,value:n,shown:e,tone:o=""})=>l`<tr><th scope="row">${i}</th>
<td><svg width="100%" height="14" aria-hidden="true"><rect class="${o}" width="${f(n&&Math.max(n,r/60),r)}" height="14" rx="3"/></svg></td>
<td>${e}</td></tr>`)}</table>`}function tt(t,r){let i=Date.parse(t[0]?.day??r),n=Math.floor((Date.parse(r)-i)/864e5)+1,e=n<=X?1:7*Math.ceil(n/7/X),o=Array.from({length:Math.ceil(n/e)},(s,m)=>{let[g,$]=[D(i+m*e*864e5),D(i+(m+1)*e*864e5)];return{from:g,...N(t.filter(({day:u})=>u>=g&&u<$))}}),a=2*Math.ceil(Math.max(1,...o.map(({total:s})=>s))/2),d=Math.max(7,o.length),c=P.options.filter(s=>o.some(({byResult:m})=>m[s]>0)),w=[0,a/2,a].map(s=>{let m=f(a-s,a);return l`<line x2="100%" y1="${m}" y2="${m}"/><text x="-8" y="${m}" dy="4" text-anchor="end">${s}</text>`}),
M=o.map(({from:s,byResult:m},g)=>{let $=0;return c.map(u=>{let b=m[u];return $+=b,b>0&&l`<rect class="${u}" x="${f(g+.12,d)}" width="${f(.76,d)}" y="${f(a-$,a)}" height="${f(b,a)}"><title>${s}: ${b} ${x[u]}</title></rect>`})}),B=o.map(({from:s},m)=>{let g=new Date(s).toLocaleDateString("en-GB",{day:"numeric",month:"short",timeZone:"UTC"});return m%Math.ceil(d/5)===0&&l`<text x="${f(m+.5,d)}" y="100%" dy="18" text-anchor="middle">${g}</text>`}),p=c.map(s=>l`<li><svg width="10" height="10" aria-hidden="true"><rect class="${s}" width="10" height="10" rx="2"/></svg>${x[s]}</li>`);
return l`<div class="plot"><svg width="100%" height="180" role="img" aria-label="Runs over time, by what became of them">${w}${M}${B}</svg></div>
<ul class="legend">${p}</ul>
<p class="note">Each column is ${e===1?"a day":`${e} days`}, in UTC.</p>`}var et=l`<style>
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
</style>`;function rt(t,{repository:r,webUrl:i,warnings:n}){let{runs:e,pulls:o,dollars:a}=t,d=`nightloop in ${r}, ${t.since.slice(0,10)} to ${t.until.slice(0,10)}`,c=[...n,...t.faults.map(({since:p,message:s})=>`Since ${p.slice(0,10)}: ${s}`)],w=[["Runs",R(e.total)],["Idle, no agent started",e.total>0?C(e.idle,e.total):"\u2013"],["Pull requests merged",R(o.merged)],["Cost per merged PR",a.perMergedPull===null?"\u2013":k(a.perMergedPull)]],M=P.options.map(p=>({label:x[p].replace(/^./,s=>s.toUpperCase()),value:e.
byResult[p],shown:`${e.byResult[p]} (${C(e.byResult[p],e.total)})`,tone:p})),B=a.byGoal.map(p=>({label:p.goal,value:p.dollars,shown:k(p.dollars)}));return l`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${d}</title>
${et}
</head>
<body><main>
<header><h1>${d}</h1><p id="bottleneck">${t.bottleneck.sentence}</p></header>
${c.length>0&&h("Needs attention",l`${c.map(p=>l`<p>${p}</p>`)}`,"wide alarm")}
<dl class="tiles">${w.map(([p,s])=>l`<div><dt>${p}</dt><dd>${s}</dd></div>`)}</dl>
${e.total>0&&h("Runs over time",tt(t.days,t.until),"wide")}
${h("What became of the runs",y(M))}
${h("Pull requests",y(ot(o)))}
${h("Where the time goes",y(it(t.seconds)))}
${h(`Spend by goal, ${k(a.total)} in all`,y(B))}
${o.open.length>0&&h("Open pull requests",st(o.open,i),"wide")}
</main></body>
</html>
`.markup}function h(t,r,i=""){return l`<section class="${i}" aria-label="${t}"><h2>${t}</h2>${r}</section>`}function ot(t){let r=(n,e,o)=>({label:n,value:e,shown:`${e}`,tone:o}),i=(n,e,o)=>Object.entries(e).map(([a,d])=>r(`${n} ${a}`,d,`${o} faint`));return[r("Merged",t.merged,"merged"),r("Waiting for review",t.waiting,"waiting"),...t.inProgress>0?[r("In progress",t.inProgress,"in-progress")]:[],r("Closed",t.closed,"closed"),...i("\u21B3 was parked:",t.closedByReason,"closed"),r("Parked",t.parked,
"parked"),...i("\u21B3",t.parkedByReason,"parked")]}function it(t){return q.flatMap(([r,i])=>{let n=t[r];return n?[{label:`${i}, median`,value:n.median,shown:z(n.median)},{label:"\u21B3 90th percentile",value:n.p90,shown:z(n.p90),tone:"faint"}]:[]})}function st(t,r){let i=t.map(({number:e,title:o,goal:a,state:d,reason:c,since:w})=>l`<tr>
<td class="short"><a href="${r}/pull/${e}">#${e}</a></td><td>${o}</td><td>${a}</td>
<td class="short">${d}${c!==null&&`: ${c}`}</td><td class="short">${w.slice(0,10)}</td></tr>`),n=["PR","Title","Goal","State","Since"].map(e=>l`<th class="short">${e}</th>`);return l`<table class="list"><thead><tr>${n}</tr></thead><tbody>${i}</tbody></table>`}var lt=A([S.date(),S.datetime({offset:!0})]);function nt(t,r){let i=a=>new v(`--since ${JSON.stringify(t)} ${a}.`,{remedy:"Give a past date such as 2026-03-01, or a duration such as 7d or 12h."}),n=t.trim(),e=/^\d+(\.\d+)?[smhd]$/i.test(n);if(!e&&!lt.safeParse(n).success)throw i("is neither a date nor a duration");let o=e?r-j(n.toLowerCase()):Date.parse(n);if(o>=r)throw i("is not in the past");return Math.max(0,o)}function at(t,r){return W(t,async i=>{let n=new Set,e=a=>{if(!(a instanceof E))throw a;n.add(T(a))},o=(await I(i,!1).catch(e))?.ledger;if(!o){let a=await i.store.read()??F;o=await pt(i,a).catch(e)??a}return{...Y(o,r,Date.now()),warnings:[...n]}})}async function pt({github:t},r){let{pulls:i}=await t.observe({pulls:r.tasks.flatMap(e=>e.closed?[]:e.pull??[])}),n=r.tasks.map(e=>{let o=i.find(({number:a})=>a===e.pull);return!o||o.state==="open"?e:{...e,closed:{at:o.closedAt??Date.now(),merged:o.state===
"merged"}}});return{...r,tasks:n}}async function _t(t){let r=nt(t.since,Date.now()),{repository:i,webUrl:n}=U(process.env),e=await at(Q(H),r);t.html!==void 0&&await dt(t.html,rt(e,{repository:i,webUrl:n,warnings:e.warnings})).catch(a=>{throw new v(`The page cannot be written: ${O(a)}`,{remedy:"Give --html the path of a file in a folder that exists.",cause:a})}),t.json?K(e):[`${i}, ${e.since.slice(0,10)} to ${e.until.slice(0,10)}`,..._(e)].forEach(Z);let o=[...e.warnings.map(a=>`Warning: ${a}`),...e.faults.map(({since:a,message:d})=>`\
A fault has stood since ${a.slice(0,10)}: ${d}`)];return o.length>0&&await J(process.env,async()=>H(G(o.join(`
`))),process.stderr),0}export{_t as reportCommand};
