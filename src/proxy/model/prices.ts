import { calcPrice, extractUsage, findProvider, type Provider as Listing, type Usage } from "@pydantic/genai-prices";
import type { Endpoint, Provider } from "./endpoints.ts";
import type { Json } from "./json.ts";

/** In the price list's terms: `input_tokens` includes what was read from or written to the cache. */
export type Tokens = Usage;

const SAMPLE: Tokens = { input_tokens: 1e6, output_tokens: 1e6 };
const dearest: Partial<Record<Provider, string>> = {};

/** The name under which the list has a model. A gateway may put a vendor before it, or serve another's models. */
export function listedAs(model: string): string | undefined {
  const name = model.replace(/^.*\//, "");
  return (listedPrice(SAMPLE, name)?.output_price ?? 0) > 0 ? name : undefined;
}

export function dollarsFor(tokens: Tokens, listed: string | undefined, provider: Provider): number {
  const name = listed ?? dearestOf(provider);
  const totals = { input_tokens: tokens.input_tokens, output_tokens: tokens.output_tokens };
  return (listedPrice(tokens, name) ?? listedPrice(totals, name))?.total_price ?? 0;
}

export function tokensIn(usage: Json, { provider, flavor }: Endpoint): Tokens | undefined {
  try {
    return extractUsage(listingOf(provider), { model: "", usage, modelVersion: "", usageMetadata: usage }, flavor)
      .usage;
  } catch {
    return undefined;
  }
}

function listedPrice(tokens: Tokens, name: string): ReturnType<typeof calcPrice> {
  try {
    return calcPrice(tokens, name, { providerId: makerOf(name) });
  } catch {
    // The library throws when the parts add up to more than the whole.
    return null;
  }
}

function makerOf(name: string): Provider {
  if (name.startsWith("claude")) return "anthropic";
  return /^gem(ini|ma)/.test(name) ? "google" : "openai";
}

function dearestOf(provider: Provider): string {
  dearest[provider] ??= listingOf(provider)
    .models.map(({ id }) => ({ id, price: listedPrice(SAMPLE, id)?.total_price ?? 0 }))
    .reduce((a, b) => (b.price > a.price ? b : a)).id;
  return dearest[provider];
}

function listingOf(provider: Provider): Listing {
  const listing = findProvider({ providerId: provider });
  if (!listing) throw new Error(`The price list has no ${provider}.`);
  return listing;
}
