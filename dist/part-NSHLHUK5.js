import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a as d}from"./part-DG22POKJ.js";var S="160000";async function $(t,e){let n=(await t.text(["ls-tree","-r","-z",e])).split("\0").slice(0,-1);return new Map(n.map(r=>{let o=r.indexOf("	");return[r.slice(o+1),{mode:r.slice(0,6),blob:r.slice(o-40,o)}]}))}async function m(t,e,n){let r=await t.text(["diff-tree","-r","-z","--no-renames",e,n]),o=(i="",s="")=>i==="000000"?void 0:{mode:i,blob:s};return[...r.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(([,i,s,f,p,a=""])=>({path:a,before:o(i,f),after:o(s,p)}))}async function B(t,e,n){
return[...(await t.text(["diff-tree","-r","-z","-M","--numstat",e,n])).matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)].map(([,o,i,s,f=""])=>({path:f,...s===void 0?{}:{from:s},added:Number(o)||0,removed:Number(i)||0}))}async function P(t,e){if(e.length===0)return[];let n=await t.bytes(["cat-file","--batch"],{input:`${e.join(`
`)}
`}),r=0;return e.map(o=>{let i=n.indexOf(`
`,r)+1,s=Number(n.toString("latin1",r,i).split(" ")[2]);if(Number.isNaN(s))throw new Error(`git has no object ${o}`);return r=i+s+1,n.subarray(i,i+s)})}async function k(t,e){return e.length===0?[]:(await t.text(["cat-file","--batch-check=%(objectsize)"],{input:`${e.join(`
`)}
`})).trim().split(`
`).map(Number)}async function I(t,e,n){let r=await t.bytes(["diff-tree","-r","-p","--binary","--full-index","--no-renames",e,n]);return t.patches.set(r,{from:e,to:n}),r}async function N(t,e,n){return(await t.attempt(["grep","-q","-F","-f","-",e],{input:n})).code===0}async function R(t,e,n){let{stdout:r}=await t.attempt(["grep","-z","-n","-I","-F","-f","-",e],{input:n});return[...r.toString("utf8",0,1<<22).matchAll(/\w{40}:([^\0]+)\0(\d+)\0([^\n]*)\n/g)].map(([,o="",i,s=""])=>({path:o,line:Number(
i),text:s}))}import{randomUUID as y}from"node:crypto";import{rm as w}from"node:fs/promises";import{join as b}from"node:path";var x="nightloop <41898282+github-actions[bot]@users.noreply.github.com>";async function g(t,e){let n=a=>[`data ${Buffer.byteLength(a)}
`,a,`
`],r=a=>!("content"in a||a.after),o=[`commit refs/making
mark :1
committer ${x} ${Math.floor(e.at/1e3)} +0000
`,...n(e.message),...e.parents.map((a,c)=>`${c===0?"from":"merge"} ${a}
`),...e.writes.filter(r).map(a=>`D ${u(a.path)}
`),...e.writes.flatMap(a=>"content"in a?[`M ${a.mode??"100644"} inline ${u(a.path)}
`,...n(a.content)]:a.after?[`M ${a.after.mode} ${a.after.blob} ${u(a.path)}
`]:[]),`
get-mark :1
ls :1 ""
reset refs/making

`],i=Buffer.concat(o.map(a=>Buffer.from(a))),s=await t.text(["-c","fastimport.unpackLimit=0","fast-import","--quiet"],{input:i}),[f="",p]=s.match(/[0-9a-f]{40}/g)??[];return p&&t.noteTree(f,p),f}function u(t){return`"${t.replace(/["\\]/g,"\\$&").replaceAll(`
`,"\\n")}"`}async function D(t,e,n){if(n.length===0)return t.treeOf(e);let r=t.patches.get(n);if(r?.from===e)return t.treeOf(r.to);let o={GIT_INDEX_FILE:b(t.folder,`index-${y()}`)};try{await t.text(["read-tree",e],{env:o});let i=["apply","--cached","--whitespace=nowarn"];for(let s of[i,[...i,"--3way"]])if((await t.attempt(s,{env:o,input:n})).code===0)return(await t.text(["write-tree"],{env:o})).trim();return}finally{await w(o.GIT_INDEX_FILE,{force:!0})}}async function j(t,e,n,r){let o=async l=>g(
t,{parents:[r],message:`${l}
`,at:0,writes:await m(t,r,l)}),i=await Promise.all([o(e),o(n)]),{code:s,stdout:f,stderr:p}=await t.attempt(["merge-tree","--write-tree","-z","--name-only","--no-messages",...i]);if(s>1)throw new d(`git could not merge the base: ${p.split(`
`)[0]}`,{remedy:"Resolving conflicts needs git 2.38 or later."});let[a="",...c]=f.toString().split("\0").filter(Boolean),h=await m(t,e,a);return{commit:await g(t,{parents:[e],message:`The base, merged in
`,at:0,writes:h}),conflicts:c}}export{S as a,$ as b,m as c,B as d,P as e,k as f,I as g,N as h,R as i,g as j,D as k,j as l};
