import { getOctokit } from "@actions/github";
import { plainFetch } from "./fetch.ts";

export type Requester = ReturnType<typeof getOctokit>["request"];

export function requester(token: string, baseUrl: string): Requester {
  return getOctokit(token, { baseUrl, userAgent: "nightloop" }).request.defaults({ request: { fetch: plainFetch } });
}
