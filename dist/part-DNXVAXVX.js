import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a as l}from"./part-DG22POKJ.js";var h="160000";async function $(t,e){let n=(await t.text(["ls-tree","-r","-z",e])).split("\0").slice(0,-1);return new Map(n.map(r=>{let i=r.indexOf("	");return[r.slice(i+1),{mode:r.slice(0,6),blob:r.slice(i-40,i)}]}))}async function p(t,e,n,{withFolders:r=!1}={}){let i=await t.text(["diff-tree",r?"-t":"-r","-z","--no-renames",e,n]),s=(o="",f="")=>o==="000000"?void 0:{mode:o,blob:f};return[...i.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(([,o,f,m,a,c=""])=>({path:c,before:s(o,m),after:s(
f,a)}))}async function P(t,e,n){return[...(await t.text(["diff-tree","-r","-z","-M","--numstat",e,n])).matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)].map(([,i,s,o,f=""])=>({path:f,...o===void 0?{}:{from:o},added:Number(i)||0,removed:Number(s)||0}))}async function B(t,e){if(e.length===0)return[];let n=await t.bytes(["cat-file","--batch"],{input:`${e.join(`
`)}
`}),r=0;return e.map(i=>{let s=n.indexOf(`
`,r)+1,o=Number(n.toString("latin1",r,s).split(" ")[2]);if(Number.isNaN(o))throw new Error(`git has no object ${i}`);return r=s+o+1,n.subarray(s,s+o)})}async function N(t,e){return e.length===0?[]:(await t.text(["cat-file","--batch-check=%(objectsize)"],{input:`${e.join(`
`)}
`})).trim().split(`
`).map(Number)}async function R(t,e,n){let r=await t.bytes(["diff-tree","-r","-p","--binary","--full-index","--no-renames",e,n]);return t.patches.set(r,{from:e,to:n}),r}async function k(t,e,n){return(await t.attempt(["grep","-q","-F","-f","-",e],{input:n})).code===0}async function I(t,e,n){let{stdout:r}=await t.attempt(["grep","-z","-n","-I","-F","-f","-",e],{input:n});return[...r.toString("utf8",0,1<<22).matchAll(/\w{40}:([^\0]+)\0(\d+)\0([^\n]*)\n/g)].map(([,i="",s,o=""])=>({path:i,line:Number(
s),text:o}))}async function C(t,{before:e,after:n}){if(!e||!n||e.mode===h||n.mode===h)return;let r=/^@@ \S+ \+(\d+)/m.exec(await t.text(["diff","-U0",e.blob,n.blob]))?.[1];return r===void 0?void 0:Math.max(1,Number(r))}import{randomUUID as b}from"node:crypto";import{rm as w}from"node:fs/promises";import{join as x}from"node:path";var S="nightloop <41898282+github-actions[bot]@users.noreply.github.com>";async function g(t,e){let n=a=>[`data ${Buffer.byteLength(a)}
`,a,`
`],r=a=>!("content"in a||a.after),i=[`commit refs/making
mark :1
committer ${S} ${Math.floor(e.at/1e3)} +0000
`,...n(e.message),...e.parents.map((a,c)=>`${c===0?"from":"merge"} ${a}
`),...e.writes.filter(r).map(a=>`D ${u(a.path)}
`),...e.writes.flatMap(a=>"content"in a?[`M ${a.mode??"100644"} inline ${u(a.path)}
`,...n(a.content)]:a.after?[`M ${a.after.mode} ${a.after.blob} ${u(a.path)}
`]:[]),`
get-mark :1
ls :1 ""
reset refs/making

`],s=Buffer.concat(i.map(a=>Buffer.from(a))),o=await t.text(["-c","fastimport.unpackLimit=0","fast-import","--quiet"],{input:s}),[f="",m]=o.match(/[0-9a-f]{40}/g)??[];return m&&t.noteTree(f,m),f}function u(t){return`"${t.replace(/["\\]/g,"\\$&").replaceAll(`
`,"\\n")}"`}async function L(t,e,n){if(n.length===0)return t.treeOf(e);let r=t.patches.get(n);if(r?.from===e)return t.treeOf(r.to);let i={GIT_INDEX_FILE:x(t.folder,`index-${b()}`)};try{await t.text(["read-tree",e],{env:i});let s=["apply","--cached","--whitespace=nowarn"];for(let o of[s,[...s,"--3way"]])if((await t.attempt(o,{env:i,input:n})).code===0)return(await t.text(["write-tree"],{env:i})).trim();return}finally{await w(i.GIT_INDEX_FILE,{force:!0})}}async function j(t,e,n,r){let i=async d=>g(
t,{parents:[r],message:`${d}
`,at:0,writes:await p(t,r,d)}),s=await Promise.all([i(e),i(n)]),{code:o,stdout:f,stderr:m}=await t.attempt(["merge-tree","--write-tree","-z","--name-only","--no-messages",...s]);if(o>1)throw new l(`git could not merge the base: ${m.split(`
`)[0]}`,{remedy:"Resolving conflicts needs git 2.38 or later."});let[a="",...c]=f.toString().split("\0").filter(Boolean),y=await p(t,e,a);return{commit:await g(t,{parents:[e],message:`The base, merged in
`,at:0,writes:y}),conflicts:c}}export{h as a,$ as b,p as c,P as d,B as e,N as f,R as g,k as h,I as i,C as j,g as k,L as l,j as m};
