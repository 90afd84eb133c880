import { describeAgent } from "../agents/describe.ts";
import type { Contract } from "../contract/schema.ts";
import { probeCredential } from "../proxy/probe.ts";
import { Fault } from "../task/fault.ts";
import { credentialFor } from "../workspace/credential.ts";
import type { Settings } from "./settings.ts";

/** Throws if the model credential is missing or refused. A provider that is merely down says nothing about it. */
export async function proveKey({ agent: choice }: Contract, { model, env }: Settings): Promise<void> {
  const agent = describeAgent(choice);
  const [provider] = agent.providers;
  const credential = credentialFor(choice, agent, model);
  // A `command` agent chooses its own provider and model, so there is nothing to ask.
  if (!credential || !provider || agent.model === undefined) return;
  const trouble = await probeCredential({ provider, credential, baseUrl: model.baseUrl, model: agent.model, env });
  if (trouble?.kind === "misconfigured") throw new Fault(trouble.detail, { remedy: trouble.remedy });
}
