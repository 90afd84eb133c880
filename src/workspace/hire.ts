import { describeAgent } from "../agents/describe.ts";
import { installAgent } from "../agents/install.ts";
import type { AgentChoice } from "../agents/types.ts";
import { credentialFor } from "./credential.ts";
import type { Site } from "./site.ts";
import type { Hired } from "./turn.ts";

/** Finds the agent's credential and installs it if it is not in the cache. */
export async function hire(site: Site, choice: AgentChoice): Promise<Hired> {
  const agent = describeAgent(choice);
  const credential = credentialFor(choice, agent, site.model);
  const installed = await installAgent(agent, { cache: site.cache, env: site.env, log: (line) => site.log.say(line) });
  return { agent, installed, access: credential && { credential, baseUrl: site.model.baseUrl } };
}
