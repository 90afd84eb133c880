import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
function e(r){return String(r).replace(/(?<=^\d+)(?=(\d{3})+(?!\d))/g,",")}function i(r,n,t=`${n}s`){return`${e(r)} ${r===1?n:t}`}function u(r){return r.slice(0,7)}function o(r){return`$${r.toFixed(2)}`}function s(r){if(r<9.95)return`${r.toFixed(1)} s`;let n=Math.round(r);return n<60?`${n} s`:`${Math.floor(n/60)} min ${n%60} s`}function l(r,n){return r.length<=n?r:`${r.slice(0,n-1).replace(/[\ud800-\udbff]$/,"")}\u2026`}function f(r,n){if(r.length<=n)return r;let t=r.slice(-n);return`\u2026
${t.slice(t.trimEnd().indexOf(`
`)+1).replace(/^[\udc00-\udfff]/,"")}`}export{e as a,i as b,u as c,o as d,s as e,l as f,f as g};
