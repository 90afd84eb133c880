import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import type { Agent, AgentChoice } from "./types.ts";

export function describeAgent(choice: AgentChoice): Agent {
  return "command" in choice ? command(choice.command) : { claude, codex, gemini, opencode }[choice.name](choice);
}
