import { accessSync, constants, existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Withheld } from "../../task/evidence.ts";
import { MOST_CHANGE_BYTES, MOST_CHANGED_FILES } from "../../task/limits.ts";
import { type Edit, findEdits, readBaseline } from "./edits.ts";
import { type Git, onDisk, raw, readable } from "./git.ts";
import { CAPTURE, type Capture, CONVERSATION, OBJECTS, OUT } from "./protocol.ts";

export function capture(): void {
  const baseline = readBaseline();
  const { git, edits } = findEdits(baseline);
  const withheld: Withheld[] = [];
  const inLfs = lfsPaths(git, edits);
  const publishable = edits.filter((edit) => {
    const why = inLfs.has(edit.path)
      ? "it is stored in Git LFS, which nightloop cannot push to"
      : whyUnpublishable(edit);
    if (why) withheld.push({ reason: "unpublishable", path: readable(edit.path), why });
    return !why;
  });

  // Tracked and small files first, so that what stays behind is the bulk and not the fix.
  publishable.sort((a, b) => Number(a.isNew) - Number(b.isNew) || (a.stats?.size ?? 0) - (b.stats?.size ?? 0));
  let room = MOST_CHANGE_BYTES;
  const kept = publishable.slice(0, MOST_CHANGED_FILES).filter(({ path, stats }) => {
    const size = stats?.size ?? 0;
    if (size > room)
      withheld.push({
        reason: "too-large",
        path: readable(path),
        why: `its ${size} bytes take the change past ${MOST_CHANGE_BYTES} bytes`,
      });
    else room -= size;
    return withheld.at(-1)?.path !== readable(path);
  });
  if (publishable.length > MOST_CHANGED_FILES) {
    withheld.push({
      reason: "too-large",
      why: `${publishable.length} files changed, and the limit is ${MOST_CHANGED_FILES}`,
    });
  }

  const list = (wanted: Edit[]): string => wanted.map(({ path }) => `${path}\0`).join("");
  if (kept.some((edit) => !edit.stats))
    git(["update-index", "-z", "--force-remove", "--stdin"], list(kept.filter((edit) => !edit.stats)));
  git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], list(kept.filter((edit) => edit.stats)));
  const tree = git(["write-tree"]).trim();
  const pack = git(["pack-objects", "--revs", "--stdout", "-q", "--window=0"], `${tree}\n^${baseline.commit}^{tree}\n`);
  writeFileSync(`${OUT}/${OBJECTS}`, pack, "latin1");
  writeFileSync(`${OUT}/${CAPTURE}`, JSON.stringify({ tree, withheld: withheld.slice(0, 1000) } satisfies Capture));
}

function whyUnpublishable({ path, stats, isSubmodule }: Edit): string | undefined {
  if (isSubmodule) return "it is a submodule, whose files belong to another repository";
  if (raw(readable(path)) !== path) return "its name is not UTF-8";
  if (!stats || stats.isSymbolicLink()) return undefined;
  if (!stats.isFile()) return "it is not a regular file";
  try {
    accessSync(onDisk(path), constants.R_OK);
    return undefined;
  } catch {
    return "it cannot be read";
  }
}

function lfsPaths(git: Git, edits: Edit[]): Set<string> {
  const written = edits.filter((edit) => edit.stats).map(({ path }) => `${path}\0`);
  const answers = git(["check-attr", "-z", "--cached", "--stdin", "filter"], written.join(""));
  return new Set(
    [...answers.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].flatMap(([, path = "", filter]) =>
      filter === "lfs" ? [path] : [],
    ),
  );
}

export function saveConversation(folder: string): void {
  if (!existsSync(folder)) return;
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".jsonl"));
  const files = paths.filter((path) => lstatSync(`${folder}/${path}`).isFile());
  if (files.reduce((bytes, path) => bytes + lstatSync(`${folder}/${path}`).size, 0) > MOST_CHANGE_BYTES / 2) return;
  writeFileSync(
    `${OUT}/${CONVERSATION}`,
    JSON.stringify(Object.fromEntries(files.map((path) => [path, readFileSync(`${folder}/${path}`, "utf8")]))),
  );
}
