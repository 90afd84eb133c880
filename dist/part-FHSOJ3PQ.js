import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a}from"./part-Z5ULNMRY.js";import"./part-YZQXWWBS.js";import"./part-GOYJU5MC.js";import"./part-RDUVXDVH.js";import"./part-DG22POKJ.js";import"./part-R3RWCZBU.js";export{a as proveKeys};
