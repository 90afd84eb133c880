import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{b as a,c as b}from"./part-JEZULXHV.js";import"./part-2TGH5OER.js";import"./part-TORDFENM.js";import"./part-R3RWCZBU.js";export{a as openScanner,b as redactAll};
