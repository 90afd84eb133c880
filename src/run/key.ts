import { describeAgent } from "../agents/describe.ts";
import type { AgentChoice } from "../agents/types.ts";
import type { Contract } from "../contract/schema.ts";
import { probeCredential } from "../proxy/probe.ts";
import { Fault } from "../task/fault.ts";
import { credentialFor } from "../workspace/credential.ts";
import type { Settings } from "./settings.ts";

type Say = (line: string) => void;

/**
 * Throws if the credential of the agent, or of the one that writes acceptance checks, is missing or refused. Gives
 * false if a provider is down, which says nothing about it.
 */
export async function proveKeys({ agent, acceptance }: Contract, settings: Settings, say: Say): Promise<boolean> {
  const choices = acceptance === false ? [agent] : [agent, acceptance.agent ?? agent];
  let isProved = true;
  for (const choice of new Map(choices.map((each) => [JSON.stringify(each), each])).values())
    isProved = (await proveKey(choice, settings, say)) && isProved;
  return isProved;
}

async function proveKey(choice: AgentChoice, { model, env }: Settings, say: Say): Promise<boolean> {
  const agent = describeAgent(choice);
  const [provider] = agent.providers;
  const credential = credentialFor(choice, agent, model);
  // A `command` agent chooses its own provider and model, so there is nothing to ask.
  if (!credential || !provider || agent.model === undefined) return true;
  const trouble = await probeCredential({ provider, credential, baseUrl: model.baseUrl, model: agent.model, env });
  if (trouble?.kind === "misconfigured") throw new Fault(trouble.detail, { remedy: trouble.remedy });
  if (trouble?.kind === "outage") say(`Warning: The model key could not be checked. ${trouble.detail}`);
  return trouble?.kind !== "outage";
}
