import { join } from "node:path";
import * as z from "zod";
import { receivePack } from "../git/packs.ts";
import { Withheld } from "../task/evidence.ts";
import { MOST_CHANGE_BYTES } from "../task/limits.ts";
import { Sha } from "../task/task.ts";
import { tail } from "../task/words.ts";
import { CAPTURE, CONVERSATION, OBJECTS } from "./inside/protocol.ts";
import { readJson, readOutput } from "./outputs.ts";
import { sift } from "./sift.ts";
import type { Site } from "./site.ts";

const Capture = z.object({ tree: Sha, withheld: z.array(Withheld) });
/** An agent's session files, by their paths in its conversations folder. */
const Conversation = z.record(z.string().regex(/^(?!.*\.\.)[\w-][\w./:-]*$/), z.string());
export type Conversation = z.infer<typeof Conversation>;

export type Captured =
  /** `work` is `tree` less what is withheld. */
  | { kind: "captured"; tree: Sha; work: Sha; withheld: Withheld[]; conversation: Conversation | undefined }
  | { kind: "failed"; why: string };

/** What a sandbox left for the way back, unchecked. */
export type Parcel = { listing: z.infer<typeof Capture>; pack: Buffer; conversation: Conversation | undefined };

export async function readParcel(out: string): Promise<Parcel | undefined> {
  const [listing, pack, conversation] = await Promise.all([
    readJson(join(out, CAPTURE), Capture, 5_000_000),
    readOutput(join(out, OBJECTS), 2 * MOST_CHANGE_BYTES),
    readJson(join(out, CONVERSATION), Conversation, MOST_CHANGE_BYTES),
  ]);
  if (listing.kind !== "read" || pack.kind !== "read") return undefined;
  return {
    listing: listing.value,
    pack: pack.content,
    conversation: conversation.kind === "read" ? conversation.value : undefined,
  };
}

export async function openParcel(site: Site, parent: Sha, { listing, pack, conversation }: Parcel): Promise<Captured> {
  const refusal = await receivePack(site.repository, pack);
  if (refusal !== undefined) return { kind: "failed", why: `git refused its objects: ${tail(refusal, 500)}` };
  // The sandbox names the tree, and could name anything.
  const tree = await site.repository.treeOf(listing.tree).catch(() => undefined);
  if (tree !== listing.tree) return { kind: "failed", why: "it named a tree that it did not send" };
  const { work, withheld } = await sift(site, parent, tree);
  return { kind: "captured", tree, work, withheld: [...listing.withheld, ...withheld], conversation };
}
