import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a as r}from"./part-RWIOWHQO.js";async function o(d,t){let e=await d.swap(t);if(e.kind==="refused")throw r(e.refusal,"the ledger");return e.kind==="swapped"?e.ledger:void 0}export{o as a};
