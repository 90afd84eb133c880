import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{f as a}from"./part-RDUVXDVH.js";import"./part-R3RWCZBU.js";export{a as openOutbound};
