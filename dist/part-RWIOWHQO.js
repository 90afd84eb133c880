import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{f as e}from"./part-RTAKWHGK.js";import{a as t}from"./part-DG22POKJ.js";function u({message:o},r){return new t(`GitHub refused the push of ${r}:
${e(o,1500)}`,{remedy:"Let this token push to nightloop/* branches and refs/nightloop/*, in the repository's rulesets and hooks. Saved work resumes at the next run."})}export{u as a};
