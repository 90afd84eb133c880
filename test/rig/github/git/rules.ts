import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { FULL_NAME, type State } from "../state.ts";
import type { RefUpdate } from "../types.ts";
import type { Push, Rejection } from "./protocol.ts";

type Git = (args: string[], input?: string) => string;
type Change = { commit: string; path: string; blob: string; deleted: boolean };

const WORKFLOWS = ".github/workflows/";
const MEGABYTE = 2 ** 20;

/** Looks at a push in quarantine, so that a refused one leaves no object behind. */
export function checkPush(state: State, { updates, pack }: Push) {
  const { repository } = state;
  const quarantine = mkdtempSync(join(repository.path, "incoming-"));
  const env = { GIT_OBJECT_DIRECTORY: quarantine, GIT_ALTERNATE_OBJECT_DIRECTORIES: join(repository.path, "objects") };
  // A broken pack shows no changes here; receive-pack then refuses it in its own words.
  const git: Git = (args, input) => repository.ask(args, { env, input }) ?? "";
  try {
    if (pack.length) repository.ask(["index-pack", "--stdin", "--fix-thin"], { env, input: pack });
    const rejections = new Map<string, Rejection>();
    for (const update of updates.filter(({ to }) => /[^0]/.test(to))) {
      const changes = newChanges(git, update.to);
      const rejection =
        tooLarge(git, changes) ?? rulesets(state, git, update, changes) ?? workflows(state, git, update, changes);
      if (rejection) rejections.set(update.ref, rejection);
    }
    return rejections;
  } finally {
    rmSync(quarantine, { recursive: true, force: true });
  }
}

/** What each commit that is new to the repository changes. A merge counts only what no parent had. */
function newChanges(git: Git, tip: string): Change[] {
  const log = git(["log", "-c", "--raw", "-z", "--no-abbrev", "--no-renames", "--format=%H", tip, "--not", "--all"]);
  let commit = "";
  return [...log.matchAll(/:[\d\sa-f:]+ ([\da-f]{40}) [A-Z]+\0([^\0]+)\0|([\da-f]{40})\0/g)].flatMap((match) => {
    const [, blob, path, header] = match;
    commit = header ?? commit;
    return blob && path ? [{ commit, path, blob, deleted: /^0+$/.test(blob) }] : [];
  });
}

function tooLarge(git: Git, changes: Change[]): Rejection | undefined {
  if (changes.length === 0) return undefined;
  const sizes = git(["cat-file", "--batch-check=%(objectsize)"], changes.map(({ blob }) => `${blob}\n`).join(""));
  const megabytes = sizes.split("\n").map((size) => Number(size) / MEGABYTE);
  const index = megabytes.findIndex((size) => size > 100);
  if (index < 0) return undefined;
  const file = `File ${changes[index]?.path} is ${megabytes[index]?.toFixed(2)} MB`;
  return {
    reason: "pre-receive hook declined",
    remote: [
      `error: ${file}; this exceeds GitHub's file size limit of 100.00 MB`,
      "error: GH001: Large files detected. You may want to try Git Large File Storage - https://git-lfs.github.com.",
    ],
  };
}

function rulesets(state: State, git: Git, { ref, from }: RefUpdate, changes: Change[]): Rejection | undefined {
  const { branches, paths, secrets } = state.settings.rules;
  const broken: string[] = [];
  if (ref.startsWith("refs/heads/") && picomatch(branches)(ref.slice("refs/heads/".length))) {
    const isNew = /^0+$/.test(from);
    broken.push(
      isNew ? "- Cannot create ref due to creations being restricted." : "- Cannot update this protected ref.",
    );
  }

  const isRestricted = picomatch(paths, { dot: true });
  const restricted = changes.find(({ path }) => isRestricted(path));
  if (restricted) broken.push("- File path is restricted", "  Found 1 violation:", "", `  ${restricted.path}`);

  for (const { commit, path, blob } of secrets.length ? changes.filter(({ deleted }) => !deleted) : []) {
    const lines = git(["cat-file", "blob", blob]).split("\n");
    const line = lines.findIndex((text) => secrets.some((secret) => text.includes(secret))) + 1;
    if (!line) continue;
    broken.push("- GITHUB PUSH PROTECTION", "    Resolve the following violations before pushing again", "");
    broken.push("    - Push cannot contain secrets", "", "       locations:");
    broken.push(`         - commit: ${commit}`, `           path: ${path}:${line}`);
    break;
  }

  if (broken.length === 0) return undefined;
  return {
    reason: "push declined due to repository rule violations",
    remote: [
      `error: GH013: Repository rule violations found for ${ref}.`,
      `Review all repository rules at ${state.url}/${FULL_NAME}/rules?ref=${encodeURIComponent(ref)}`,
      "",
      ...broken,
      "",
    ],
  };
}

function workflows(state: State, git: Git, { ref, to }: RefUpdate, changes: Change[]): Rejection | undefined {
  let path = changes.find((change) => change.path.startsWith(WORKFLOWS))?.path;
  if (!path && state.settings.refuseStaleWorkflows && ref.startsWith("refs/heads/")) {
    path = git(["diff-tree", "-r", "-z", "--name-only", "HEAD", to, "--", WORKFLOWS]).split("\0")[0];
  }
  if (!path) return undefined;
  return {
    reason: `refusing to allow a GitHub App to create or update workflow \`${path}\` without \`workflows\` permission`,
  };
}
