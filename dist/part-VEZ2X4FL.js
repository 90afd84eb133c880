import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
var n=class extends Error{until;byProvider;constructor(d,e){super(d),this.until=e?.until,this.byProvider=e!==void 0}},r=class extends Error{};export{n as a,r as b};
