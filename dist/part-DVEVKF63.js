import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{randomUUID as n}from"node:crypto";async function s(e,o,t=process.stdout){if(e.GITHUB_ACTIONS!=="true")return o();let r=n();t.write(`::stop-commands::${r}
`);try{return await o()}finally{t.write(`::${r}::
`)}}export{s as a};
