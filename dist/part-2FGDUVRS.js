import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{f as o}from"./part-WHHTFX7W.js";function s(n){return n.replace(/(?<![a-z])(clos|fi|resolv)(?=(?:e[sd]?|x(?:e[sd])?)\b[\s:]*(?:[\w./-]*#\d|GH-\d|https?:))/gi,"$1\u200B").replace(/<!(?=--\s*nightloop)/gi,"<!\u200B")}function c(n){return s(n).replace(/@(?=\w)|#(?=\d)|GH-(?=\d)|:(?=\/\/)|www(?=\.)/gi,"$&\u200B")}function g(n){return n.replace(/[\\`*[\]|~$]|(?<![a-z\d])_|_(?![a-z\d])/gi,"\\$&").replace(/&(?=#?\u200b?\w+;)/g,"&amp;").replaceAll("<","&lt;")}function p(n){return c(o(n).replace(/\s+/g," ").trim()).split(/((?<!`)`[^`]+`(?!`))/).map((e,r)=>r%2===1?e:g(e)).join("").replace(/^[#>+=-]/,"\\$&").replace(/^(\d+)([.)])/,"$1\\$2")}function d(n){return n.trim().split(/\r\n?|\n/).map(e=>{let[,r="",i=""]=/^\s*([-*] +|\d{1,3}\. +)?(.*)$/s.exec(e)??[];return`> ${r.replace(/ +/," ")}${p(i)}`.trimEnd()}).join(
`
`).replace(/(\n>){3,}(?=\n)/g,`
>`)}function l(n,t){let e=(n.match(/`+/g)??[]).reduce((r,i)=>Math.max(r,i.length),t-1);return"`".repeat(e+1)}function f(n){let t=s(n.replace(/[\p{Cc}\p{Cf}]/gu,r=>JSON.stringify(r).slice(1,-1).replace(r,`\\u{${r.codePointAt(0)?.toString(16)}}`))),e=l(t,1);return e.length>1||/^ | $|^$/.test(t)?`${e} ${t} ${e}`:`${e}${t}${e}`}function m(n,t="text"){let e=l(n,3);return`${e}${t}
${s(n.replaceAll("\0","").trimEnd())}
${e}`}function x(n,t){let e=r=>`| ${r.map(i=>i.replace(/(?<!\\)\|/g,"\\|")).join(" | ")} |`;return[e(n),e(n.map(()=>"---")),...t.map(e)].join(`
`)}function w(n,t,e=!1){return`<details${e?" open":""}><summary>${n}</summary>

${t}

</details>`}function b(n,t,e){let r=n.length>t?[`\u2026and ${n.length-t} more`]:[];return[...n.slice(0,t).map(e),...r].map(i=>`- ${i}`).join(`
`)}function h(...n){return n.filter(Boolean).join(`

`)}export{c as a,p as b,d as c,f as d,m as e,x as f,w as g,b as h,h as i};
