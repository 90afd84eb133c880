import{createRequire as __require}from"node:module";const require=__require(import.meta.url);
import{a as A,b as h}from"./part-DG22POKJ.js";import{stripVTControlCharacters as T}from"node:util";var l="nightloop-holds-the-key",E=240;function i(e){return typeof e=="object"&&e!==null?e:{}}function f(e){return Array.isArray(e)?e.map(i):[]}function r(e){return typeof e=="string"||typeof e=="number"?String(e):""}function _(e,t){return t.find(n=>e.includes(n))??".claude/CLAUDE.md"}function d(e){return t=>{let n;try{n=JSON.parse(t)}catch{return o(t)}return e(i(n))}}function o(e){let t=T(e.trimStart().slice(0,E*4)).replace(/[\s\p{Cc}]+/gu," ").
trim();return t?[{kind:"progress",text:t.length>E?`${t.slice(0,E)}\u2026`:t}]:[]}function c(e){return e.trim()?[...o(e),{kind:"said",text:e}]:[]}function p(e){return typeof e=="string"&&/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(e)?[{kind:"session",id:e}]:[]}function u(e){let t=e.slice(0,1e3)||"no reason given";return[...o(`failed: ${t}`),{kind:"finished",error:t}]}var O="claude-opus-5-5",I="claude-sonnet-5-5",D="WebSearch,WebFetch,CronCreate,CronDelete,CronList,ScheduleWakeup,EnterWorktree,ExitWorktree";function y({model:e=O,version:t="2.1.358"}){return{title:`Claude Code ${t} (${e})`,providers:["anthropic"],model:e,package:{name:`@anthropic-ai/claude-code-linux-${process.arch}`,version:t},conversations:".claude/projects",launch:n=>U(n,e),read:d(P)}}function U(e,t){return{argv:[`${e.installed}/claude`,"--print","--output-format=stream-json","--verbose","-\
-dangerously-skip-permissions",`--model=${t}`,"--setting-sources=user","--strict-mcp-config",`--disallowedTools=${D}`,...e.session?[`--resume=${e.session}`]:[]],env:{ANTHROPIC_BASE_URL:e.proxyUrl,[e.credential==="api-key"?"ANTHROPIC_API_KEY":"CLAUDE_CODE_OAUTH_TOKEN"]:l,CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC:"1",CLAUDE_CODE_DISABLE_AUTO_MEMORY:"1",CLAUDE_CODE_MAX_RETRIES:"5",CLAUDE_CODE_DISABLE_BACKGROUND_TASKS:"1",ANTHROPIC_DEFAULT_OPUS_MODEL:O,ANTHROPIC_DEFAULT_SONNET_MODEL:I,DISABLE_AUTOUPDATER:"\
1",IS_SANDBOX:"1",BASH_DEFAULT_TIMEOUT_MS:String(15*6e4),BASH_MAX_TIMEOUT_MS:String(60*6e4)},files:{[`${e.home}/.claude/settings.json`]:JSON.stringify({disableAllHooks:!0}),[`${e.home}/.claude/CLAUDE.md`]:b(e)}}}function b({repo:e,rootFiles:t}){return`${[t.includes("CLAUDE.md")?"CLAUDE.md":"AGENTS.md",".claude/CLAUDE.md"].map(a=>`@${e.replaceAll(" ","\\ ")}/${a}
`).join("")}
Before you edit in a subfolder, read any CLAUDE.md or AGENTS.md in it.
`}function P(e){let t=f(i(e.message).content);switch(e.type){case"system":return e.subtype==="api_retry"?o(`retrying the model: ${r(e.error)}`):e.subtype==="init"?p(e.session_id):[];case"assistant":return e.error?[]:t.flatMap(n=>n.type==="tool_use"?o(k(r(n.name),i(n.input))):(e.parent_tool_use_id?o:c)(r(n.text)));case"user":return t.flatMap(({is_error:n,content:s})=>n?o(`failed: ${r(s)||r(f(s)[0]?.text)}`):[]);case"result":return!e.is_error&&e.subtype==="success"?[{kind:"finished"}]:u(r(e.result)||
r(i(e.errors)[0])||r(e.subtype));default:return[]}}function k(e,t){if(e==="Bash")return`$ ${r(t.command)}`;let n=t.file_path??t.notebook_path??t.pattern??t.description;return`${/Edit|Write/.test(e)?"edit":e.toLowerCase()} ${r(n)}`}var M='cat .claude/CLAUDE.md >"$HOME/.codex/AGENTS.md" 2>/dev/null; exec "$@"';function $({model:e="gpt-6.1-sol",version:t="0.177.4"}){return{title:`Codex ${t} (${e})`,providers:["openai"],model:e,package:{name:"@openai/codex",version:`${t}-linux-${process.arch}`},conversations:".codex/sessions",launch:n=>F(n,e),read:d(R)}}function F(e,t){let n=process.arch==="arm64"?"aarch64":"x86_64";return{argv:[...e.rootFiles.includes(".claude")&&!e.rootFiles.includes("AGENTS.md")?["sh","-c",M,"sh"]:[],`${e.
installed}/vendor/${n}-unknown-linux-musl/bin/codex`,"exec","--json","--dangerously-bypass-approvals-and-sandbox","--skip-git-repo-check","--cd",e.repo,...e.session?["resume",e.session]:[],"-"],env:{CODEX_PROXY_KEY:l},files:{[`${e.home}/.codex/config.toml`]:w(e,t)}}}function w({proxyUrl:e},t){return`model = ${JSON.stringify(t)}
model_provider = "nightloop"
model_reasoning_effort = "medium"
check_for_update_on_startup = false
web_search = "disabled"
# A login shell would reset PATH and lose the toolchains.
allow_login_shell = false
project_doc_fallback_filenames = ["CLAUDE.md"]
project_doc_max_bytes = 131072
developer_instructions = "Where the repository's instructions name a file as @path, read that file first."
background_terminal_max_timeout = 3600000

[analytics]
enabled = false

[features]
apps = false
hooks = false
plugins = false
image_generation = false
unbounded_connection_retries = false

[model_providers.nightloop]
name = "nightloop"
base_url = ${JSON.stringify(`${e}/v1`)}
env_key = "CODEX_PROXY_KEY"
wire_api = "responses"
request_max_retries = 2
stream_max_retries = 5
`}function R(e){let t=i(e.item);switch(e.type){case"thread.started":return p(e.thread_id);case"item.started":return t.type==="command_execution"?o(`$ ${G(r(t.command))}`):[];case"item.completed":return v(t);case"error":return o(`warning: ${r(e.message)}`);case"turn.completed":return[{kind:"finished"}];case"turn.failed":return u(r(i(e.error).message));default:return[]}}function v(e){switch(e.type){case"agent_message":return c(r(e.text));case"command_execution":return e.status!=="failed"?[]:o(`fai\
led: Exit code ${r(e.exit_code)} ${r(e.aggregated_output)}`);case"file_change":{let t=f(e.changes).map(({path:n})=>r(n));return o(`${e.status==="failed"?"failed: ":""}edit ${t.join(", ")}`)}case"error":return o(`warning: ${r(e.message)}`);default:return[]}}function G(e){return/^\S*sh -l?c (['"]?)(.*)\1$/s.exec(e)?.[2]??e}function S(e){return{title:"a custom command",providers:["anthropic","openai","google"],launch:({proxyUrl:t})=>({argv:["sh","-c",e],env:{ANTHROPIC_BASE_URL:t,ANTHROPIC_API_KEY:l,OPENAI_BASE_URL:`${t}/v1`,OPENAI_API_KEY:l,GOOGLE_GEMINI_BASE_URL:t,GEMINI_API_KEY:l,ANTHROPIC_API_BASE:t,OPENAI_API_BASE:`${t}/v1`},files:{}}),read:t=>[{kind:"progress",text:t}]}}var j="/nightloop/tools/node",B=1e5,Y=`Your file tools reach only the repository. Write any file outside it with the shell.
`,H=`[[rule]]
toolName = ["google_web_search", "web_fetch"]
decision = "deny"
priority = 999
`;function L({model:e="gemini-3.8-flash",version:t="0.72.0"}){return{title:`Gemini CLI ${t} (${e})`,providers:["google"],model:e,package:{name:"@google/gemini-cli",version:t,onNode:!0},conversations:".gemini/tmp",launch:n=>W(n,e),read:d(X())}}function W(e,t){return{argv:[e.node??j,`${e.installed}/bundle/gemini.js`,"--output-format=stream-json","--approval-mode=yolo",`--model=${t}`,"--skip-trust",...e.session?[`--resume=${e.session}`]:[]],env:{GOOGLE_GEMINI_BASE_URL:e.proxyUrl,GEMINI_API_KEY:l,GEMINI_CLI_NO_RELAUNCH:"\
true"},files:{[`${e.home}/.gemini/settings.json`]:JSON.stringify(K(e)),[`${e.home}/.gemini/GEMINI.md`]:Y,[`${e.home}/.gemini/policies/nightloop.toml`]:H}}}function K({rootFiles:e}){return{security:{auth:{selectedType:"gemini-api-key",useExternal:!0}},advanced:{ignoreLocalEnv:!0},context:{fileName:[_(e,["GEMINI.md","AGENTS.md","CLAUDE.md"]),"GEMINI.md"]},general:{enableAutoUpdate:!1,maxAttempts:5,plan:{enabled:!1},sessionRetention:{enabled:!1}},privacy:{usageStatisticsEnabled:!1},hooksConfig:{enabled:!1},
skills:{enabled:!1},experimental:{enableAgents:!1},tools:{shell:{enableInteractiveShell:!1,inactivityTimeout:3600}},ui:{showCompatibilityWarnings:!1}}}function X(){let e="";return t=>{if(t.type==="message")return t.role==="assistant"&&e.length<B&&(e+=r(t.content)),[];let n=t.type==="init"?[]:c(e);return e="",[...n,...J(t)]}}function J(e){let t=r(i(e.error).message);switch(e.type){case"init":return p(e.session_id);case"tool_use":return o(q(r(e.tool_name),i(e.parameters)));case"tool_result":return e.
status==="error"?o(`failed: ${t}`):[];case"error":return o(`warning: ${r(e.message)}`);case"result":return e.status==="success"?[{kind:"finished"}]:u(t);default:return[]}}function q(e,t){if(e==="run_shell_command")return`$ ${r(t.command)}`;let n=t.file_path??t.pattern??t.dir_path??t.title;return`${/^(replace|write_file)$/.test(e)?"edit":e.replaceAll("_"," ")} ${r(n)}`}var C={anthropic:"/v1",openai:"/v1",google:"/v1beta"},V=`Where the repository's instructions name a file as @path, read that file first.
`,z=`command -v rg >/dev/null || export OPENCODE_PERMISSION='{"glob":"deny","grep":"deny"}'; exec "$@"`,Q=`Bun.plugin({
  name: "nightloop",
  setup: (build) => build.onLoad({ filter: /^\\/[^$]/ }, () => ({ contents: "", loader: "js" })),
});
export default { id: "nightloop", setup() {} };
`,Z="PROJECT_CONFIG CLAUDE_CODE EXTERNAL_SKILLS DEFAULT_PLUGINS AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD";function N({model:e="anthropic/claude-opus-5-5",version:t="1.19.5"}){let n=Object.keys(C).find(a=>e.startsWith(`${a}/`)),s=e.slice(e.indexOf("/")+1);if(!n||!s)throw new h(`OpenCode's model, ${e}, does not name a provider that nightloop can reach.`,{remedy:"Write agent.model as anthropic/MODEL, openai/MODEL or google/MODEL."});return{title:`OpenCode ${t} (${e})`,providers:[n],model:s,package:{name:`\
opencode-linux-${process.arch==="x64"?"x64-baseline":process.arch}`,version:t},launch:a=>ee(a,n,s),read:d(te)}}function ee(e,t,n){let s=`${e.home}/.config/opencode`,a=`${t}/${n}`,g={baseURL:e.proxyUrl+C[t],apiKey:l},m={model:a,small_model:a,enabled_providers:[t],provider:{[t]:{options:g,models:{[n]:{}}}},instructions:[`${e.repo}/${_(e.rootFiles,["AGENTS.md","CLAUDE.md","GEMINI.md"])}`],permission:{"*":"allow",webfetch:"deny",websearch:"deny",question:"deny",skill:"deny"},share:"disabled",snapshot:!1,
formatter:!1,lsp:!1};return{argv:["sh","-c",z,"sh",`${e.installed}/bin/opencode`,"run","--format=json","--pure","--title=nightloop",`--dir=${e.repo}`],env:{...Object.fromEntries(Z.split(" ").map(x=>[`OPENCODE_DISABLE_${x}`,"1"])),OPENCODE_CONFIG_CONTENT:JSON.stringify(m),OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS:String(15*6e4)},files:{[`${s}/AGENTS.md`]:V,[`${s}/plugins/nightloop.js`]:Q,[`${s}/node_modules/.keep`]:"",[`${s}/package-lock.json`]:JSON.stringify({packages:{"":{dependencies:{"@op\
encode-ai/plugin":"*"}}}})}}}function te(e){let t=i(e.part);if(e.type==="text")return c(r(t.text));if(e.type==="tool_use")return ne(r(t.tool),i(t.state));if(e.type!=="error")return[];let{name:n,data:s}=i(e.error),a=r(i(s).message)||r(n);return n==="ContextOverflowError"?o(`warning: ${a}`):u(a)}function ne(e,t){let n=i(t.input),{exit:s}=i(t.metadata),a=r(n.command??n.filePath??n.pattern??t.title),g=/^(edit|write|apply_patch)$/.test(e)?"edit":e,m=s?`Exit code ${r(s)} ${r(t.output)}`:r(t.error);return[
...o(`${e==="bash"?"$":g} ${a}`),...o(m&&`failed: ${m}`)]}function ye(e){return"command"in e?S(e.command):{claude:y,codex:$,gemini:L,opencode:N}[e.name](e)}function Le(e,t,{apiKey:n,claudeToken:s}){if(s!==void 0&&"name"in e&&e.name==="claude")return{kind:"claude-oauth",value:s};if(n!==void 0)return{kind:"api-key",value:n};if(!("name"in e))return;let a=s===void 0?"":" claude-oauth-token is for Claude Code alone.";throw new A(`There is no model key for ${t.title}.${a}`,{remedy:"Pass it as the api-key input (NIGHTLOOP_API_KEY for the CLI), and check that the secret it names exists."})}export{ye as a,Le as b};
