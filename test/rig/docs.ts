import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./product.ts";

export function yamlBlocks(page: string) {
  return [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```yaml\n(.*?)^```$/gms)].map((match) => match[1]);
}

/** The example whose first line is a comment that starts so. */
export function example(page: string, comment: string) {
  const found = yamlBlocks(page).find((block) => block.startsWith(`# ${comment}`));
  if (!found) throw new Error(`${page} has no example headed ${comment}`);
  return found;
}
