import { BadInput } from "../task/fault.ts";
import {
  DUMMY_KEY,
  type Fields,
  failed,
  fieldsOf,
  instructionFile,
  jsonLines,
  type Pins,
  progress,
  said,
  textOf,
} from "./common.ts";
import type { Agent, AgentEvent, Launch, Provider, TurnSetting } from "./types.ts";

const API_PATHS: Record<Provider, string> = { anthropic: "/v1", openai: "/v1", google: "/v1beta" };
const NOTE = "Where the repository's instructions name a file as @path, read that file first.\n";
/** Its search tools would try to download ripgrep. Without them it searches with the shell. */
const WITHOUT_DOWNLOADS = `command -v rg >/dev/null || export OPENCODE_PERMISSION='{"glob":"deny","grep":"deny"}'; exec "$@"`;
/** Whatever its switches say, it imports the repository's plugins. This one loads first, and empties every later file. */
const NO_PLUGINS = `Bun.plugin({
  name: "nightloop",
  setup: (build) => build.onLoad({ filter: /^\\/[^$]/ }, () => ({ contents: "", loader: "js" })),
});
export default { id: "nightloop", setup() {} };
`;
const SWITCHED_OFF = "PROJECT_CONFIG CLAUDE_CODE EXTERNAL_SKILLS DEFAULT_PLUGINS AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD";

/** It keeps conversations in a database, so each turn starts afresh. */
export function opencode({ model = "anthropic/claude-opus-5-5", version = "1.19.5" }: Pins): Agent {
  const provider = (Object.keys(API_PATHS) as Provider[]).find((name) => model.startsWith(`${name}/`));
  const name = model.slice(model.indexOf("/") + 1);
  if (!provider || !name) {
    throw new BadInput(`OpenCode's model, ${model}, does not name a provider that nightloop can reach.`, {
      remedy: "Write agent.model as anthropic/MODEL, openai/MODEL or google/MODEL.",
    });
  }
  return {
    title: `OpenCode ${version} (${model})`,
    providers: [provider],
    model: name,
    // The baseline build needs no AVX2.
    package: { name: `opencode-linux-${process.arch === "x64" ? "x64-baseline" : process.arch}`, version },
    launch: (setting) => launch(setting, provider, name),
    read: jsonLines(read),
  };
}

function launch(setting: TurnSetting, provider: Provider, name: string): Launch {
  const folder = `${setting.home}/.config/opencode`;
  const model = `${provider}/${name}`;
  const options = { baseURL: setting.proxyUrl + API_PATHS[provider], apiKey: DUMMY_KEY };
  const config = {
    model,
    small_model: model,
    enabled_providers: [provider],
    // Naming the model lets it be one that this version has not heard of.
    provider: { [provider]: { options, models: { [name]: {} } } },
    instructions: [`${setting.repo}/${instructionFile(setting.rootFiles, ["AGENTS.md", "CLAUDE.md", "GEMINI.md"])}`],
    permission: { "*": "allow", webfetch: "deny", websearch: "deny", question: "deny", skill: "deny" },
    ...{ share: "disabled", snapshot: false, formatter: false, lsp: false },
  };
  return {
    argv: [
      ...["sh", "-c", WITHOUT_DOWNLOADS, "sh", `${setting.installed}/bin/opencode`],
      // Given no title, it asks a model for one.
      ...["run", "--format=json", "--pure", "--title=nightloop", `--dir=${setting.repo}`],
    ],
    env: {
      ...Object.fromEntries(SWITCHED_OFF.split(" ").map((part) => [`OPENCODE_DISABLE_${part}`, "1"])),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(15 * 60_000),
    },
    files: {
      [`${folder}/AGENTS.md`]: NOTE,
      [`${folder}/plugins/nightloop.js`]: NO_PLUGINS,
      // These two say that its plugin library is installed, so that it asks no registry.
      [`${folder}/node_modules/.keep`]: "",
      [`${folder}/package-lock.json`]: JSON.stringify({
        packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
      }),
    },
  };
}

/** No event says that it has finished well: a step also stops when it has only shortened the conversation. */
function read(event: Fields): AgentEvent[] {
  const part = fieldsOf(event.part);
  if (event.type === "text") return said(textOf(part.text));
  if (event.type === "tool_use") return toolUse(textOf(part.tool), fieldsOf(part.state));
  if (event.type !== "error") return [];
  const { name, data } = fieldsOf(event.error);
  const reason = textOf(fieldsOf(data).message) || textOf(name);
  return name === "ContextOverflowError" ? progress(`warning: ${reason}`) : failed(reason);
}

function toolUse(tool: string, state: Fields): AgentEvent[] {
  const input = fieldsOf(state.input);
  const { exit } = fieldsOf(state.metadata);
  const subject = textOf(input.command ?? input.filePath ?? input.pattern ?? state.title);
  const verb = /^(edit|write|apply_patch)$/.test(tool) ? "edit" : tool;
  const failure = exit ? `Exit code ${textOf(exit)} ${textOf(state.output)}` : textOf(state.error);
  return [...progress(`${tool === "bash" ? "$" : verb} ${subject}`), ...progress(failure && `failed: ${failure}`)];
}
