import {
  DUMMY_KEY,
  type Fields,
  failed,
  fieldsOf,
  jsonLines,
  listOf,
  type Pins,
  progress,
  said,
  session,
  textOf,
} from "./common.ts";
import type { Agent, AgentEvent, Launch, TurnSetting } from "./types.ts";

/** Codex's fallback names cannot hold a folder, so this file comes in as the user's own instructions. */
const WITH_CLAUDE_FOLDER = 'cat .claude/CLAUDE.md >"$HOME/.codex/AGENTS.md" 2>/dev/null; exec "$@"';

export function codex({ model = "gpt-6.1-sol", version = "0.177.4" }: Pins): Agent {
  return {
    title: `Codex ${version} (${model})`,
    providers: ["openai"],
    model,
    package: { name: "@openai/codex", version: `${version}-linux-${process.arch}` },
    conversations: ".codex/sessions",
    launch: (setting) => launch(setting, model),
    read: jsonLines(read),
  };
}

function launch(setting: TurnSetting, model: string): Launch {
  const cpu = process.arch === "arm64" ? "aarch64" : "x86_64";
  const borrows = setting.rootFiles.includes(".claude") && !setting.rootFiles.includes("AGENTS.md");
  return {
    argv: [
      ...(borrows ? ["sh", "-c", WITH_CLAUDE_FOLDER, "sh"] : []),
      `${setting.installed}/vendor/${cpu}-unknown-linux-musl/bin/codex`,
      ...["exec", "--json", "--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check"],
      // Without this, a resumed conversation runs its commands wherever it began.
      ...["--cd", setting.repo],
      ...(setting.session ? ["resume", setting.session] : []),
      "-",
    ],
    env: { CODEX_PROXY_KEY: DUMMY_KEY },
    files: { [`${setting.home}/.codex/config.toml`]: config(setting, model) },
  };
}

/** The repository is not marked as trusted, so its `.codex` folder is ignored. */
function config({ proxyUrl }: TurnSetting, model: string): string {
  return `model = ${JSON.stringify(model)}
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
base_url = ${JSON.stringify(`${proxyUrl}/v1`)}
env_key = "CODEX_PROXY_KEY"
wire_api = "responses"
request_max_retries = 2
stream_max_retries = 5
`;
}

function read(event: Fields): AgentEvent[] {
  const item = fieldsOf(event.item);
  switch (event.type) {
    case "thread.started":
      return session(event.thread_id);
    case "item.started":
      return item.type === "command_execution" ? progress(`$ ${unwrap(textOf(item.command))}`) : [];
    case "item.completed":
      return completed(item);
    case "error":
      // Successful turns have these too.
      return progress(`warning: ${textOf(event.message)}`);
    case "turn.completed":
      return [{ kind: "finished" }];
    case "turn.failed":
      return failed(textOf(fieldsOf(event.error).message));
    default:
      return [];
  }
}

function completed(item: Fields): AgentEvent[] {
  switch (item.type) {
    case "agent_message":
      return said(textOf(item.text));
    case "command_execution":
      if (item.status !== "failed") return [];
      return progress(`failed: Exit code ${textOf(item.exit_code)} ${textOf(item.aggregated_output)}`);
    case "file_change": {
      const paths = listOf(item.changes).map(({ path }) => textOf(path));
      return progress(`${item.status === "failed" ? "failed: " : ""}edit ${paths.join(", ")}`);
    }
    case "error":
      return progress(`warning: ${textOf(item.message)}`);
    default:
      return [];
  }
}

function unwrap(command: string): string {
  return /^\S*sh -l?c (['"]?)(.*)\1$/s.exec(command)?.[2] ?? command;
}
