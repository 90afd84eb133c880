import { randomUUID } from "node:crypto";

/**
 * A runner obeys commands that it finds anywhere in a job's output, so no prefix can make an agent's words safe.
 * It tracks each stream apart, so the work must print to this one alone.
 */
export async function withoutWorkflowCommands<T>(
  env: NodeJS.ProcessEnv,
  work: () => Promise<T>,
  stream: NodeJS.WriteStream = process.stdout,
): Promise<T> {
  if (env.GITHUB_ACTIONS !== "true") return work();
  const token = randomUUID();
  stream.write(`::stop-commands::${token}\n`);
  try {
    return await work();
  } finally {
    stream.write(`::${token}::\n`);
  }
}
