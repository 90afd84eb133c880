import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{e as t}from"./part-V6GD2MGX.js";import{a as e}from"./part-DG22POKJ.js";function u({message:o},r){return new e(`GitHub refused the push of ${r}:
${t(o,1500)}`,{remedy:"Let this token push to nightloop/* branches and refs/nightloop/*, in the repository's rulesets and hooks. Saved work resumes at the next run."})}export{u as a};
