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
  session,
  textOf,
} from "./common.ts";
import type { Agent, AgentEvent, Launch, TurnSetting } from "./types.ts";

const SANDBOX_NODE = "/nightloop/tools/node";
const MAX_SAID_CHARS = 100_000;
const NOTE = "Your file tools reach only the repository. Write any file outside it with the shell.\n";
const NO_WEB_TOOLS = `[[rule]]
toolName = ["google_web_search", "web_fetch"]
decision = "deny"
priority = 999
`;

export function gemini({ model = "gemini-3.8-flash", version = "0.72.0" }: Pins): Agent {
  return {
    title: `Gemini CLI ${version} (${model})`,
    providers: ["google"],
    model,
    package: { name: "@google/gemini-cli", version, onNode: true },
    conversations: ".gemini/tmp",
    launch: (setting) => launch(setting, model),
    read: jsonLines(inWholeMessages()),
  };
}

function launch(setting: TurnSetting, model: string): Launch {
  return {
    argv: [
      ...[setting.node ?? SANDBOX_NODE, `${setting.installed}/bundle/gemini.js`],
      ...["--output-format=stream-json", "--approval-mode=yolo", `--model=${model}`],
      // Tools need a trusted folder. This flag, unlike the variable, acts after the repository's settings are passed over.
      "--skip-trust",
      ...(setting.session ? [`--resume=${setting.session}`] : []),
    ],
    // A relaunched process would begin with the folder trusted.
    env: { GOOGLE_GEMINI_BASE_URL: setting.proxyUrl, GEMINI_API_KEY: DUMMY_KEY, GEMINI_CLI_NO_RELAUNCH: "true" },
    files: {
      [`${setting.home}/.gemini/settings.json`]: JSON.stringify(settings(setting)),
      [`${setting.home}/.gemini/GEMINI.md`]: NOTE,
      [`${setting.home}/.gemini/policies/nightloop.toml`]: NO_WEB_TOOLS,
    },
  };
}

function settings({ rootFiles }: TurnSetting): Fields {
  return {
    // Without `useExternal`, checking the key loads the repository's .gemini/.env.
    security: { auth: { selectedType: "gemini-api-key", useExternal: true } },
    advanced: { ignoreLocalEnv: true },
    context: { fileName: [instructionFile(rootFiles, ["GEMINI.md", "AGENTS.md", "CLAUDE.md"]), "GEMINI.md"] },
    general: {
      enableAutoUpdate: false,
      maxAttempts: 5,
      plan: { enabled: false },
      sessionRetention: { enabled: false },
    },
    privacy: { usageStatisticsEnabled: false },
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    // The repository's own subagents can start servers.
    experimental: { enableAgents: false },
    tools: { shell: { enableInteractiveShell: false, inactivityTimeout: 3600 } },
    ui: { showCompatibilityWarnings: false },
  };
}

/** Its words come in fragments, which are held until the next event. */
function inWholeMessages(): (event: Fields) => AgentEvent[] {
  let words = "";
  return (event) => {
    if (event.type === "message") {
      if (event.role === "assistant" && words.length < MAX_SAID_CHARS) words += textOf(event.content);
      return [];
    }
    // What a killed turn left unsaid is no part of the next.
    const whole = event.type === "init" ? [] : said(words);
    words = "";
    return [...whole, ...read(event)];
  };
}

function read(event: Fields): AgentEvent[] {
  const reason = textOf(fieldsOf(event.error).message);
  switch (event.type) {
    case "init":
      return session(event.session_id);
    case "tool_use":
      return progress(toolUse(textOf(event.tool_name), fieldsOf(event.parameters)));
    case "tool_result":
      return event.status === "error" ? progress(`failed: ${reason}`) : [];
    case "error":
      return progress(`warning: ${textOf(event.message)}`);
    case "result":
      return event.status === "success" ? [{ kind: "finished" }] : failed(reason);
    default:
      return [];
  }
}

function toolUse(name: string, input: Fields): string {
  if (name === "run_shell_command") return `$ ${textOf(input.command)}`;
  const subject = input.file_path ?? input.pattern ?? input.dir_path ?? input.title;
  return `${/^(replace|write_file)$/.test(name) ? "edit" : name.replaceAll("_", " ")} ${textOf(subject)}`;
}
