// The first program in every sandbox. It is bundled by itself, and also serves as the agents' tools.
// Every check pays for its start, so it loads each part only when that is needed.

import { readFileSync } from "node:fs";
import { messageOf } from "../../task/fault.ts";

async function main(mode: string | undefined, argument: string | undefined): Promise<number> {
  switch (mode) {
    case "scope":
      return (await import("./out-of-scope.ts")).listOutOfScope();
    case "probe":
      return (await import("./probe.ts")).probe(argument);
    case "try":
      return (await import("./probe.ts")).tryScript(argument);
    case "browse":
      return (await import("./browse.ts")).browse(argument ?? "");
    default:
      return (await import("./perform.ts")).perform(JSON.parse(readFileSync(0, "utf8")));
  }
}

main(process.argv[2], process.argv[3]).then(process.exit, (error) => {
  console.error(`nightloop: ${messageOf(error)}`);
  process.exit(70);
});
