import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
function o(n){if(n.length<8)return[];let t=Buffer.from(n),r=[0,1,2].map(e=>t.subarray(e,t.length-(t.length-e)%3).toString("base64"));return[...new Set([n,encodeURIComponent(n),...r])]}export{o as a};
