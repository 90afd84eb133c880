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

const OPUS = "claude-opus-5-5";
const SONNET = "claude-sonnet-5-5";

/** The web tools need a network. The rest wait for a later session, or move the work out of the repository. */
const UNUSABLE_TOOLS = "WebSearch,WebFetch,CronCreate,CronDelete,CronList,ScheduleWakeup,EnterWorktree,ExitWorktree";

export function claude({ model = OPUS, version = "2.1.358" }: Pins): Agent {
  return {
    title: `Claude Code ${version} (${model})`,
    providers: ["anthropic"],
    model,
    package: { name: `@anthropic-ai/claude-code-linux-${process.arch}`, version },
    conversations: ".claude/projects",
    launch: (setting) => launch(setting, model),
    read: jsonLines(read),
  };
}

function launch(setting: TurnSetting, model: string): Launch {
  return {
    argv: [
      `${setting.installed}/claude`,
      ...["--print", "--output-format=stream-json", "--verbose", "--dangerously-skip-permissions", `--model=${model}`],
      // The repository's settings could run hooks and servers, and send the model's traffic elsewhere.
      ...["--setting-sources=user", "--strict-mcp-config", `--disallowedTools=${UNUSABLE_TOOLS}`],
      ...(setting.session ? [`--resume=${setting.session}`] : []),
    ],
    env: {
      ANTHROPIC_BASE_URL: setting.proxyUrl,
      [setting.credential === "api-key" ? "ANTHROPIC_API_KEY" : "CLAUDE_CODE_OAUTH_TOKEN"]: DUMMY_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      CLAUDE_CODE_MAX_RETRIES: "5",
      // With work in the background it reports a result and then carries on.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      // Subagents ask for these by alias, which would lead to models with no known price.
      ANTHROPIC_DEFAULT_OPUS_MODEL: OPUS,
      ANTHROPIC_DEFAULT_SONNET_MODEL: SONNET,
      DISABLE_AUTOUPDATER: "1",
      IS_SANDBOX: "1",
      BASH_DEFAULT_TIMEOUT_MS: String(15 * 60_000),
      BASH_MAX_TIMEOUT_MS: String(60 * 60_000),
    },
    files: {
      [`${setting.home}/.claude/settings.json`]: JSON.stringify({ disableAllHooks: true }),
      [`${setting.home}/.claude/CLAUDE.md`]: instructions(setting),
    },
  };
}

/** With its settings off, the repository's instructions come in as the user's imports, which follow `@` lines too. */
function instructions({ repo, rootFiles }: TurnSetting): string {
  const names = [rootFiles.includes("CLAUDE.md") ? "CLAUDE.md" : "AGENTS.md", ".claude/CLAUDE.md"];
  const imports = names.map((name) => `@${repo.replaceAll(" ", "\\ ")}/${name}\n`).join("");
  return `${imports}\nBefore you edit in a subfolder, read any CLAUDE.md or AGENTS.md in it.\n`;
}

function read(event: Fields): AgentEvent[] {
  const blocks = listOf(fieldsOf(event.message).content);
  switch (event.type) {
    case "system":
      if (event.subtype === "api_retry") return progress(`retrying the model: ${textOf(event.error)}`);
      return event.subtype === "init" ? session(event.session_id) : [];
    case "assistant":
      // The CLI words its own errors as the assistant's. The result repeats them.
      if (event.error) return [];
      return blocks.flatMap((block) => {
        if (block.type === "tool_use") return progress(toolUse(textOf(block.name), fieldsOf(block.input)));
        return (event.parent_tool_use_id ? progress : said)(textOf(block.text));
      });
    case "user":
      return blocks.flatMap(({ is_error, content }) =>
        is_error ? progress(`failed: ${textOf(content) || textOf(listOf(content)[0]?.text)}`) : [],
      );
    case "result":
      // A failed API call still has the subtype "success".
      if (!event.is_error && event.subtype === "success") return [{ kind: "finished" }];
      return failed(textOf(event.result) || textOf(fieldsOf(event.errors)[0]) || textOf(event.subtype));
    default:
      return [];
  }
}

function toolUse(name: string, input: Fields): string {
  if (name === "Bash") return `$ ${textOf(input.command)}`;
  const subject = input.file_path ?? input.notebook_path ?? input.pattern ?? input.description;
  return `${/Edit|Write/.test(name) ? "edit" : name.toLowerCase()} ${textOf(subject)}`;
}
