// As much of git's push protocol as it takes to see the refs and to refuse in GitHub's words; a hook cannot choose those.
import type { RefUpdate } from "../types.ts";

export type Push = { updates: RefUpdate[]; capabilities: string[]; pack: Buffer };

/** `reason` is shown in brackets after the ref; `remote` is shown as lines that start with "remote:". */
export type Rejection = { reason: string; remote?: string[] };

export function parsePush(body: Buffer): Push {
  const push: Omit<Push, "pack"> = { updates: [], capabilities: [] };
  let offset = 0;
  for (;;) {
    const length = Number.parseInt(body.toString("ascii", offset, offset + 4), 16);
    if (!length) return { ...push, pack: body.subarray(offset + 4) };
    const [command = "", capabilities] = body.toString("utf8", offset + 4, offset + length).split("\0");
    const [from, to, ref] = command.trim().split(" ");
    if (from && to && ref) push.updates.push({ ref, from, to });
    if (capabilities) push.capabilities = capabilities.trim().split(" ");
    offset += length;
  }
}

const packet = (text: string) => `${(Buffer.byteLength(text) + 4).toString(16).padStart(4, "0")}${text}`;

/** One rejected ref fails the whole push. */
export function rejectPush({ updates, capabilities }: Push, rejections: Map<string, Rejection>) {
  const others = capabilities.includes("atomic") ? "atomic transaction failed" : "failed";
  const verdicts = updates.map(({ ref }) => `ng ${ref} ${rejections.get(ref)?.reason ?? others}\n`);
  const report = `${["unpack ok\n", ...verdicts].map(packet).join("")}0000`;
  if (!capabilities.includes("side-band-64k")) return report;
  const remote = [...rejections.values()].flatMap((rejection) => rejection.remote ?? []);
  return `${remote.map((line) => packet(`\x02${line}\n`)).join("")}${packet(`\x01${report}`)}0000`;
}
