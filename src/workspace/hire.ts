import { describeAgent } from "../agents/describe.ts";
import { installAgent } from "../agents/install.ts";
import type { AgentChoice } from "../agents/types.ts";
import type { Credential } from "../proxy/types.ts";
import { Fault } from "../task/fault.ts";
import type { Site } from "./site.ts";
import type { Hired } from "./turn.ts";

/** Finds the agent's credential and installs it if it is not in the cache. */
export async function hire(site: Site, choice: AgentChoice): Promise<Hired> {
  const { apiKey, claudeToken, baseUrl } = site.model;
  const name = "name" in choice ? choice.name : undefined;
  const agent = describeAgent(choice);
  let credential: Credential | undefined = apiKey === undefined ? undefined : { kind: "api-key", value: apiKey };
  if (claudeToken !== undefined && name === "claude") credential = { kind: "claude-oauth", value: claudeToken };
  if (!credential && name !== undefined) {
    throw new Fault(`There is no model key for ${agent.title}.`, {
      remedy:
        "Pass it as the api-key input (NIGHTLOOP_API_KEY for the CLI), and check that the secret it names exists.",
    });
  }
  const installed = await installAgent(agent, { cache: site.cache, env: site.env, log: (line) => site.log.say(line) });
  return { agent, installed, access: credential && { credential, baseUrl } };
}
