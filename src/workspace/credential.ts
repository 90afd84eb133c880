import type { Agent, AgentChoice } from "../agents/types.ts";
import type { Credential } from "../proxy/types.ts";
import { Fault } from "../task/fault.ts";
import type { ModelSettings } from "./site.ts";

/** Only a `command` agent may go without one. */
export function credentialFor(
  choice: AgentChoice,
  agent: Agent,
  { apiKey, claudeToken }: ModelSettings,
): Credential | undefined {
  if (claudeToken !== undefined && "name" in choice && choice.name === "claude")
    return { kind: "claude-oauth", value: claudeToken };
  if (apiKey !== undefined) return { kind: "api-key", value: apiKey };
  if (!("name" in choice)) return undefined;
  const token = claudeToken === undefined ? "" : " claude-oauth-token is for Claude Code alone.";
  throw new Fault(`There is no model key for ${agent.title}.${token}`, {
    remedy: "Pass it as the api-key input (NIGHTLOOP_API_KEY for the CLI), and check that the secret it names exists.",
  });
}
