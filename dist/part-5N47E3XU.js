import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a}from"./part-WNJFIFLC.js";import"./part-YZQXWWBS.js";import"./part-RDUVXDVH.js";import"./part-S6GZLIVB.js";import"./part-DG22POKJ.js";import"./part-R3RWCZBU.js";export{a as proveKeys};
