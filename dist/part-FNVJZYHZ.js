import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{g as n}from"./part-LD4SSQ2J.js";import{join as s}from"node:path";function i(o){process.stdout.write(`${o}
`)}function c(o){process.stderr.write(`${o}
`)}function f(o){i(JSON.stringify(o,null,2))}function u(o){let t=n(process.env);return{settings:t,say:o,logFolder:r=>s(t.cache,"logs",r)}}export{i as a,c as b,f as c,u as d};
