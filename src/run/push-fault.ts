import type { Refusal } from "../git/remote.ts";
import { Fault } from "../task/fault.ts";
import { clip } from "../task/words.ts";

export function pushFault({ message }: Refusal, what: string): Fault {
  return new Fault(`GitHub refused the push of ${what}:\n${clip(message, 1500)}`, {
    remedy:
      "Let this token push to nightloop/* branches and refs/nightloop/*, in the repository's rulesets and hooks. Saved work resumes at the next run.",
  });
}
