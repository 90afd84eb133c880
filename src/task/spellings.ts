/** Anything shorter is a placeholder, and would match ordinary words. */
const SHORTEST_SECRET = 8;

/** A secret as typed, as it stands in a URL, and in base64 at each of the three alignments. */
export function spellings(value: string): string[] {
  if (value.length < SHORTEST_SECRET) return [];
  const bytes = Buffer.from(value);
  const encoded = [0, 1, 2].map((skip) =>
    bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toString("base64"),
  );
  return [...new Set([value, encodeURIComponent(value), ...encoded])];
}
