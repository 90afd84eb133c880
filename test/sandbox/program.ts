// A whole process that uses the sandbox, for tests that kill it or run it as another user.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { openSandbox } from "../../src/sandbox/open.ts";
import type { Engine, Layer } from "../../src/sandbox/types.ts";

const [engine, scratch = "", ...scripts] = process.argv.slice(2);
process.umask(0o077);
const sandbox = await openSandbox({ engine: engine as Engine, scratch, env: process.env, warn: console.error });
let layer: Layer = [];
for (const [index, script] of scripts.entries()) {
  const view = await sandbox.view(layer);
  const onOutput = (text: string, stream: "stdout" | "stderr") => process[stream].write(text);
  await (await view.standBy([])).run({ argv: ["sh", "-ec", script], env: {}, timeoutMs: 100_000, onOutput });
  layer = await view.freeze(join(scratch, "layers", String(index)));
}
await sandbox.remove(join(scratch, "layers"));
await sandbox.close();
console.log("left:", readdirSync(scratch).length);
