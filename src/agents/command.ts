import { DUMMY_KEY } from "./common.ts";
import type { Agent } from "./types.ts";

export function command(script: string): Agent {
  return {
    title: "a custom command",
    providers: ["anthropic", "openai", "google"],
    launch: ({ proxyUrl }) => ({
      argv: ["sh", "-c", script],
      env: {
        ANTHROPIC_BASE_URL: proxyUrl,
        ANTHROPIC_API_KEY: DUMMY_KEY,
        OPENAI_BASE_URL: `${proxyUrl}/v1`,
        OPENAI_API_KEY: DUMMY_KEY,
        GOOGLE_GEMINI_BASE_URL: proxyUrl,
        GEMINI_API_KEY: DUMMY_KEY,
        // LiteLLM, and the agents built on it, read these names.
        ANTHROPIC_API_BASE: proxyUrl,
        OPENAI_API_BASE: `${proxyUrl}/v1`,
      },
      files: {},
    }),
    read: (line) => [{ kind: "progress", text: line }],
  };
}
